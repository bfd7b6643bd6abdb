#pragma once

#include "cli/command.h"
#include "doors/hook/hook_door.h"

namespace clawgate {

// The options of `hook`, which `install` takes too and writes into the hook's command line.
std::vector<Option> hook_options();
// Throws Failure for a value that the hook could not work with.
HookSettings hook_settings(const Arguments& arguments);

}  // namespace clawgate
