#include "hosts/agent_host.h"

#include "base/embedded.h"
#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"

namespace clawgate {

std::span<const EmbeddedFile> host_rule_files();

namespace {

KeyPath key_path_from(const Json& keys) {
  KeyPath path;
  for (const Json& key : keys.items()) path.push_back(key.text());
  return path;
}

}  // namespace

std::optional<std::string> AgentHost::settings_file(const std::string& project) const {
  if (project.empty()) {
    const std::string own = environment(variable.c_str()).value_or("~/" + folder);
    return normal_path(with_home_expanded(own) + "/" + file, current_folder());
  }
  if (project_file.empty()) return std::nullopt;
  return normal_path(folder + "/" + project_file, project);
}

std::vector<AgentHost> agent_hosts() {
  const Json table = or_throw(Yaml::parse(host_rule_files()[0].bytes, "hosts.yaml")).to_json();
  std::vector<AgentHost> hosts;
  for (const auto& [name, row] : table.members()) {
    hosts.push_back({.name = name,
                     .title = row["title"].text(),
                     .folder = row["folder"].text(),
                     .variable = row["variable"].text(),
                     .file = row["file"].text(),
                     .project_file = row["project_file"].text(),
                     .defaults = row["defaults"],
                     .list = key_path_from(row["list"]),
                     .prompts = key_path_from(row["prompts"]),
                     .entry = row["entry"],
                     .suffix = row["suffix"].text(),
                     .then = row["then"].text()});
    for (const Json& setting : row["off"].items()) {
      hosts.back().off.emplace_back(key_path_from(setting.items()[0]), setting.items()[1]);
    }
  }
  return hosts;
}

AgentHost agent_host_named(std::string_view name) {
  std::vector<std::string> names;
  for (AgentHost& host : agent_hosts()) {
    if (equal_ignoring_case(host.name, name)) return std::move(host);
    names.push_back(host.name);
  }
  throw Failure("unknown host '{}'; the hosts are {}", name, join(names, ", "));
}

}  // namespace clawgate
