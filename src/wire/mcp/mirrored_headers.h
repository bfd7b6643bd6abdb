// In the modern era a request repeats parts of its body in HTTP headers, for routers to read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace clawgate::mcp {

struct MirroredHeader {
  std::string name;
  // Null when the argument is absent, and then the header must be too.
  Json value;

  // As it is sent: base64 in `=?base64?...?=` where plain text would not survive.
  std::string encoded() const;
  bool agrees_with(std::string_view sent) const;
};

// Mcp-Method, Mcp-Name where the method has one, and an Mcp-Param-* for each property of
// `input_schema` that is marked `x-mcp-header`.
std::vector<MirroredHeader> mirrored_headers(const Json& request, const Json& input_schema);

}  // namespace clawgate::mcp
