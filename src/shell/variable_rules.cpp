#include "shell/variable_rules.h"

#include "base/text.h"
#include "shell/names.h"
#include "shell/rule_files.h"

namespace clawgate::shell {
namespace {

const Yaml& environment_rules() {
  static const Yaml rules = parse_shell_rule_file("environment.yaml");
  return rules;
}

bool is_listed(const Yaml& list, std::string_view name) {
  const std::string lower = lowercase(name);
  return std::ranges::any_of(list.items,
                             [&](const Yaml& glob) { return glob_matches(glob.text, lower); });
}

bool is_listed(std::string_view list, std::string_view name) {
  return is_listed(*environment_rules().find(list), name);
}

}  // namespace

bool is_secret_name(std::string_view name) {
  return is_listed("secrets", name);
}

bool may_find_secret(std::string_view pattern) {
  const std::string plain = replace_all(replace_all(pattern, "\\|", "|"), "^", "");
  return std::ranges::any_of(split(plain, '|'), [](std::string_view word) {
    return word.size() < 2 || name_size(word) < 2 || is_listed("secret_searches", word);
  });
}

bool holds_command(std::string_view name) {
  return is_listed("commands", name) && name != lowercase(name);
}

std::optional<ActionType> type_of_setting(std::string_view name) {
  if (is_listed("harmless", name) || is_one_of(name, {"path", "env"})) return std::nullopt;
  for (const auto& [type, names] : environment_rules().find("settings")->entries) {
    if (is_listed(names, name)) return action_type_named(type);
  }
  return std::nullopt;
}

bool is_set_up_script(std::string_view path) {
  return is_listed("set_up_scripts", path);
}

}  // namespace clawgate::shell
