// How a handle is written: "cgh_", a kind, "_" and 128 random bits in hex.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scan/readings.h"

namespace clawgate {

inline constexpr std::string_view kHandlePrefix = "cgh_";

// Any text can be the kind; what a handle cannot hold is left out.
std::string handle_text(std::string_view kind, std::string_view random_hex);

std::vector<TextSpan> find_handles(std::string_view text);

// Whether something outside those was meant as a handle, but is cut, miscopied or made up.
bool holds_damaged_handle(std::string_view text);

}  // namespace clawgate
