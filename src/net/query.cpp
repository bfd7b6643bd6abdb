#include "net/query.h"

#include "base/text.h"

namespace clawgate {

std::string query_value(std::string_view target, std::string_view name) {
  const size_t start = target.find('?');
  if (start == std::string_view::npos) return "";
  for (const std::string_view pair : split(target.substr(start + 1), '&')) {
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('='))
      return percent_decoded(replace_all(pair.substr(name.size() + 1), "+", " "));
  }
  return "";
}

}  // namespace clawgate
