#include "scan/handle_text.h"

#include "base/text.h"
#include "scan/ascii.h"

namespace clawgate {
namespace {

constexpr size_t kHandleDigits = 32;
constexpr size_t kLongestKind = 24;

// The size of the handle that the text starts with, or 0.
size_t handle_size(std::string_view text) {
  const size_t last = std::min(text.size(), kHandlePrefix.size() + kLongestKind + 1);
  for (size_t at = kHandlePrefix.size(); at < last; ++at) {
    if (ascii::is_lower(text[at])) continue;
    if (text[at] != '_') return 0;
    const std::string_view digits = text.substr(at + 1, kHandleDigits);
    if (digits.size() == kHandleDigits &&
        digits.find_first_not_of("0123456789abcdef") == std::string_view::npos) {
      return at + 1 + kHandleDigits;
    }
  }
  return 0;
}

}  // namespace

std::string handle_text(std::string_view kind, std::string_view random_hex) {
  std::string word = lowercase(kind.substr(0, kLongestKind));
  std::erase_if(word, [](char c) { return !ascii::is_lower(c) && c != '_'; });
  return std::string(kHandlePrefix)
      .append(word.empty() ? "value" : word)
      .append("_")
      .append(random_hex);
}

std::vector<TextSpan> find_handles(std::string_view text) {
  std::vector<TextSpan> handles;
  for (size_t at = 0; (at = text.find(kHandlePrefix, at)) != std::string_view::npos;) {
    const size_t size = handle_size(text.substr(at));
    if (size > 0) handles.push_back({at, at + size});
    at += std::max<size_t>(size, 1);
  }
  return handles;
}

bool holds_damaged_handle(std::string_view text) {
  for (const std::string_view prefix : {kHandlePrefix, std::string_view("CGH_")}) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string_view::npos;) {
      const size_t start = at;
      if (const size_t size = prefix == kHandlePrefix ? handle_size(text.substr(at)) : 0) {
        at += size;
        continue;
      }
      while (at < text.size() && (ascii::is_alphanumeric(text[at]) || text[at] == '_')) ++at;
      // A name in code such as array_cgh_data or cgh_probes is no attempt at a handle.
      const std::string_view word = text.substr(start, at - start);
      const bool starts_word =
          start == 0 || !(ascii::is_alphanumeric(text[start - 1]) || text[start - 1] == '_');
      if (starts_word && (word.size() == text.size() || word.size() >= kHandleDigits ||
                          std::ranges::count_if(word, ascii::is_digit) >= 3)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace clawgate
