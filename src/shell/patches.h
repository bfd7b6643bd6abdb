// The files that a patch would change.
#pragma once

#include <string_view>
#include <vector>

#include "shell/paths.h"

namespace clawgate::shell {

// In the format of `apply_patch`.
std::vector<FileUse> files_in_patch(std::string_view patch);

// In a unified diff, as `patch` and `git apply` take it.
std::vector<FileUse> files_in_diff(std::string_view diff);

}  // namespace clawgate::shell
