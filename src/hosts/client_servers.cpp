#include "hosts/client_servers.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"

namespace clawgate {
namespace {

// Clients write ${NAME}, ${env:NAME} and editors' own variables; the policy has only ${env:NAME}.
std::string with_policy_references(std::string_view text, const std::string& project) {
  // Gemini CLI takes $NAME too.
  if (text.size() > 1 && text[0] == '$' && std::isupper(text[1]) != 0 &&
      text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_", 1) == std::string_view::npos)
    return fmt::format("${{env:{}}}", text.substr(1));
  std::string result;
  for (size_t start = 0; (start = text.find("${")) != std::string_view::npos;) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) break;
    const std::string_view name = text.substr(start + 2, end - start - 2);
    result += text.substr(0, start);
    if (name == "workspaceFolder") {
      result += project;
    } else if (name == "pathSeparator" || name == "/") {
      result += '/';
    } else if (name.starts_with("input:")) {
      result += fmt::format("${{env:{}}}", uppercase(replace_all(name.substr(6), "-", "_")));
    } else {
      result +=
          fmt::format("${{env:{}}}",
                      name == "userHome" ? "HOME" : name.substr(name.starts_with("env:") ? 4 : 0));
    }
    text.remove_prefix(end + 1);
  }
  return result + replace_all(text, "${", "$${");
}

Json as_policy_value(Json value, const std::string& project) {
  if (value.is_array()) {
    for (Json& item : value.edit_items()) item = as_policy_value(std::move(item), project);
  } else if (value.is_object()) {
    for (auto& member : value.edit_members())
      member.value = as_policy_value(std::move(member.value), project);
  } else {
    value = value.is_string() ? with_policy_references(value.text(), project)
            : value.is_null() ? ""
                              : value.dump();
  }
  return value;
}

// The client ran it in the project, which need not be where the gateway or its policy is.
void keep_relative_paths(Json& server, const std::string& project) {
  const auto is_in_project = [&](const Json& word) {
    const std::string& text = word.text();
    return text.find_first_of("./") != std::string::npos && !text.starts_with('/') &&
           path_exists(normal_path(text, project));
  };
  const std::string cwd = server["cwd"].text();
  if (cwd.empty() ? is_in_project(server["command"]) ||
                        std::ranges::any_of(server["args"].items(), is_in_project)
                  : cwd.find_first_of("/~$") != 0)
    server.set("cwd", normal_path(cwd, project));
}

Json policy_entry(const std::string& name, const Json& entry, const std::string& project,
                  std::vector<std::string>& notes) {
  Json server = Json::object();
  for (const auto& [written_key, value] : entry.members()) {
    std::string key = lowercase(written_key);
    if (key == "httpurl" || key == "serverurl") key = "url";
    if (key == "type" || key == "transport") {
      if (lowercase(value.text()) == "sse") server.set("type", "sse");
    } else if (std::ranges::count(split("command args env cwd url headers", ' '), key) == 0) {
      if (key != "disabled" && key != "enabled")
        notes.push_back(
            fmt::format("{}: left out the client's own setting '{}'", name, written_key));
    } else if (!value.text().empty() || !value.items().empty() || !value.members().empty()) {
      server.set(key, as_policy_value(value, project));
    }
  }
  const bool is_local = server.has("command");
  for (const std::string_view key : split(is_local ? "headers" : "args env cwd", ' ')) {
    if (!server.has(key)) continue;
    server.erase(key);
    notes.push_back(fmt::format("{}: left out '{}', which its transport does not use", name, key));
  }
  if (is_local) keep_relative_paths(server, project);
  return server;
}

std::string why_not_imported(const Json& entry, const Json& server) {
  const std::string& command = server["command"].text();
  if (entry["disabled"].is_true() || entry["enabled"].is_false()) return "it is disabled";
  if (command == "clawgate" || command.ends_with("/clawgate")) return "it is Clawgate itself";
  if (server.has("command") == server.has("url")) return "it needs either a command or a URL";
  return "";
}

void import_entries(const Json& entries, const std::string& project, ImportedServers& imported) {
  for (const auto& [written_name, entry] : entries.members()) {
    std::string name = written_name;
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    Json server = policy_entry(written_name, entry, project, imported.notes);
    if (const std::string why = why_not_imported(entry, server); !why.empty()) {
      imported.notes.push_back(fmt::format("{}: not imported, because {}", written_name, why));
      continue;
    }
    while (imported.servers.has(name) && imported.servers[name] != server) name += '2';
    if (name != written_name)
      imported.notes.push_back(fmt::format("{}: imported as {}", written_name, name));
    imported.servers.set(name, std::move(server));
  }
}

}  // namespace

Result<> import_servers(const std::string& file, const std::string& project,
                        ImportedServers& imported) {
  auto text = read_file(file);
  if (!text) return fail(text.error());
  const auto settings = Json::parse(std::move(*text), Json::Syntax::settings);
  if (!settings) return fail("{}, {}", file, settings.error().message);
  bool found = false;
  for (const Json* holder : {&*settings, &(*settings)["mcp"], &(*settings)["projects"][project]}) {
    for (const auto& [key, entries] : holder->members()) {
      if (!equal_ignoring_case(key, "mcpServers") && !equal_ignoring_case(key, "servers")) continue;
      import_entries(entries, project, imported);
      found = true;
    }
  }
  return found ? Result<>() : fail("{} has no \"mcpServers\"", file);
}

std::vector<std::string> client_settings_files(const std::string& home,
                                               const std::string& project) {
  std::vector<std::string> files{project + "/.mcp.json",
                                 project + "/.cursor/mcp.json",
                                 project + "/.vscode/mcp.json",
                                 home + "/.claude.json",
                                 home + "/.config/Claude/claude_desktop_config.json",
                                 home + "/.cursor/mcp.json",
                                 home + "/.gemini/settings.json"};
  std::erase_if(files, [](const std::string& file) { return !path_exists(file); });
  return files;
}

}  // namespace clawgate
