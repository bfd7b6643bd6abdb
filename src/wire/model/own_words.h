// Hosts put text of their own into user messages: reminders, project files, tool results. An
// outsider may have written any of that.
#pragma once

#include <string>
#include <string_view>

namespace clawgate {

// The message without the blocks that hosts inject. Empty when the user wrote none of it.
std::string own_words(std::string_view message);

}  // namespace clawgate
