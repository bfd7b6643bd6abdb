// The query of a request's target.
#pragma once

#include <string>
#include <string_view>

namespace clawgate {

// The first value of this name, decoded; empty when there is none.
std::string query_value(std::string_view target, std::string_view name);

}  // namespace clawgate
