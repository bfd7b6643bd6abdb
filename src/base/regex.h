// A regular expression that runs in time linear in its input (RE2 syntax).
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace re2 {
class RE2;
}

namespace clawgate {

class Regex {
 public:
  static Result<Regex> compile(const std::string& pattern);

  bool matches_whole(std::string_view text) const;
  bool found_in(std::string_view text) const;
  const std::string& pattern() const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace clawgate
