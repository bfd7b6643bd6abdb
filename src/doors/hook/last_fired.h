// When a host last really ran its hook, as the time of an empty file in the state folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"

namespace clawgate {

// A failure is ignored: in the sandbox the state folder is out of reach, and the gateway keeps the
// log.
void note_hook_fired(const std::string& state_folder, std::string_view host);

std::optional<Millis> hook_last_fired(const std::string& state_folder, std::string_view host);

}  // namespace clawgate
