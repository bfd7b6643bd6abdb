// Finds the structure in a result that came as text.
#pragma once

#include <string_view>

#include "base/json.h"

namespace clawgate {

// JSON, JSON Lines, YAML, or blocks of "Key: value" lines. Anything else is one string.
Json structure_of(std::string_view text);

}  // namespace clawgate
