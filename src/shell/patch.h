// The patches that Codex and OpenClaw apply, which start with "*** Begin Patch".
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shell/paths.h"

namespace clawgate::shell {

std::vector<std::pair<Access, std::string>> files_in_patch(std::string_view patch);

}  // namespace clawgate::shell
