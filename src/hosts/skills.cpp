#include "hosts/skills.h"

#include <filesystem>
#include <map>

#include "base/crypto.h"
#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"

namespace clawgate {
namespace {

constexpr int kDeepestSkill = 6;
constexpr size_t kMostSkillEntries = 10'000;

Json front_matter_of(const std::string& file) {
  const std::string text = replace_all(without_bom(or_throw(read_file(file))), "\r\n", "\n");
  const size_t end = text.find("\n---");
  if (!text.starts_with("---") || end == std::string::npos) return {};
  const std::string head = text.substr(3, end - 3);
  if (const auto yaml = Yaml::parse(head, file)) return yaml->to_json();
  // Hosts also take lines that are not valid YAML, such as a description with a colon in it.
  Json fields;
  for (const std::string_view line : split(head, '\n')) {
    if (const size_t colon = line.find(':'); colon != std::string_view::npos)
      fields.set(line.substr(0, colon), trim(line.substr(colon + 1)));
  }
  return fields;
}

Json digests_in(const std::string& folder) {
  std::map<std::string, std::string> digests;
  size_t entries = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::follow_directory_symlink)) {
    if (++entries > kMostSkillEntries) throw Failure("it has over {} files", kMostSkillEntries);
    const std::string name = entry.path().string().substr(folder.size() + 1);
    // Git rewrites its own files without any change to the skill.
    if (entry.is_regular_file() && !name.starts_with(".git/"))
      digests[name] = sha256_hex(or_throw(read_file(entry.path())));
  }
  Json::Object members;
  for (const auto& [name, digest] : digests) members.push_back({name, digest});
  return Json::object(std::move(members));
}

void collect_skills(const std::string& folder, int depth, std::map<std::string, Skill>& skills) {
  if (!path_exists(folder + "/SKILL.md")) {
    if (depth == kDeepestSkill) return;
    for (const std::string& name : list_folder(folder))
      collect_skills(folder + "/" + name, depth + 1, skills);
    return;
  }
  try {
    const Json fields = front_matter_of(folder + "/SKILL.md");
    std::string name = fields["name"].text();
    if (name.empty()) name = folder.substr(folder.rfind('/') + 1);
    skills.try_emplace(name, Skill{name, fields["description"].text(), folder, digests_in(folder)});
  } catch (const std::exception& error) {
    throw Failure("the skill {} cannot be pinned: {}. Repair or remove it", folder, error.what());
  }
}

}  // namespace

std::vector<Skill> skills_under(const std::vector<std::string>& roots) {
  std::map<std::string, Skill> by_name;
  for (const std::string& root : roots) collect_skills(root, 0, by_name);
  std::vector<Skill> skills;
  skills.reserve(by_name.size());
  for (auto& [name, skill] : by_name) skills.push_back(std::move(skill));
  return skills;
}

}  // namespace clawgate
