#include "base/regex.h"

#include <re2/re2.h>

namespace clawgate {

Result<Regex> Regex::compile(const std::string& pattern) {
  Regex regex;
  regex.compiled_ = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!regex.compiled_->ok()) return fail("{}", regex.compiled_->error());
  return regex;
}

bool Regex::matches_whole(std::string_view text) const {
  return RE2::FullMatch({text.data(), text.size()}, *compiled_);
}

bool Regex::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

const std::string& Regex::pattern() const {
  return compiled_->pattern();
}

}  // namespace clawgate
