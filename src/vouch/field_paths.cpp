#include "vouch/field_paths.h"

#include "base/text.h"

namespace clawgate {
namespace {

bool steps_match(std::span<const std::string> pattern, std::span<const std::string> place,
                 bool or_below) {
  for (const std::string& step : place) {
    if (pattern.empty() && or_below) return true;
    const bool is_list = step == kListStep;
    if (!pattern.empty() &&
        (is_list ? pattern[0] == "*" : glob_matches(pattern[0], lowercase(step)))) {
      pattern = pattern.subspan(1);
    } else if (!is_list) {
      return false;
    }
  }
  return pattern.empty();
}

}  // namespace

bool field_matches(const FieldPath& pattern, std::span<const std::string> place, bool or_below) {
  return steps_match(pattern, place, or_below) ||
         (pattern[0] == "*" && steps_match(std::span(pattern).subspan(1), place, or_below));
}

std::string_view last_key(std::span<const std::string> place) {
  for (size_t i = place.size(); i-- > 0;) {
    if (place[i] != kListStep) return place[i];
  }
  return {};
}

}  // namespace clawgate
