// The difference between two texts, for a human to read.
#pragma once

#include <string>
#include <string_view>

namespace clawgate {

// Each line starts with `-`, `+` or a space. A line that starts with `@` stands for a long run of
// unchanged ones.
std::string line_diff(std::string_view before, std::string_view after);

}  // namespace clawgate
