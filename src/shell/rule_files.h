// The files of rules/shell, embedded in the program.
#pragma once

#include <span>
#include <string_view>

#include "base/embedded.h"
#include "base/yaml.h"

namespace clawgate {

std::span<const EmbeddedFile> shell_rule_files();
// Those of rules/shell/programs.
std::span<const EmbeddedFile> shell_program_files();

inline Yaml parse_shell_rule_file(std::string_view name) {
  return or_throw(Yaml::parse(find_embedded(shell_rule_files(), name)->bytes, name));
}

}  // namespace clawgate
