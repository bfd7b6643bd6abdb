#include "wire/model/hermes.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace clawgate {
namespace {

constexpr std::string_view kOpenTag = "<tool_call>";
constexpr std::string_view kCloseTag = "</tool_call>";
constexpr size_t kLongestLeadIn = 256;

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.';
}

// The parsers that run these calls strip all that Unicode calls white space.
std::string_view after_white_space(std::string_view text) {
  while (const auto point = first_code_point(text)) {
    const char32_t c = point->value;
    if (c > ' ' && (c < 0x2000 || c > 0x200F) &&
        !std::u32string_view(U"\x85\xA0\x1680\x180E\x2028\x2029\x202F\x205F\x3000\xFEFF")
             .contains(c)) {
      break;
    }
    text.remove_prefix(point->size);
  }
  return text;
}

// Whether what follows an opening tag is data and not a sentence. Nothing when it is too early.
std::optional<bool> starts_call(std::string_view text) {
  const bool is_long = text.size() > kLongestLeadIn;
  text = prefix_of(text, kLongestLeadIn);
  const size_t name_size = std::ranges::find_if_not(text, is_name_character) - text.begin();
  const std::string_view rest = after_white_space(text.substr(name_size));
  // A fence, or a comment of JSON5.
  for (const std::string_view mark : {"```", "//", "/*"}) {
    if (rest.starts_with(mark)) return true;
    if (mark.starts_with(rest)) return is_long ? std::optional(true) : std::nullopt;
  }
  if (name_size == 0 && rest == "<" && !is_long) return std::nullopt;
  if (name_size == 0 && rest.starts_with("</")) return false;
  return std::string_view(name_size == 0 ? "{[<" : "{<(:").contains(rest[0]);
}

size_t partial_tag_size(std::string_view text) {
  text.remove_prefix(text.size() - std::min(text.size(), kOpenTag.size()));
  const size_t start = text.rfind('<');
  return start != std::string::npos && kOpenTag.starts_with(text.substr(start))
             ? text.size() - start
             : 0;
}

// Qwen's variant: <function=NAME><parameter=KEY>VALUE</parameter></function>
ModelCall call_in_markup(std::string_view text) {
  const auto take_until = [&](std::string_view mark) {
    const std::string_view taken = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(text.size(), taken.size() + mark.size()));
    return trim(taken);
  };
  ModelCall call;
  take_until("=");
  call.name = take_until(">");
  std::string members;
  while (trim(text).starts_with("<parameter=")) {
    take_until("=");
    const Json key = take_until(">");
    const std::string value(take_until("</parameter>"));
    if (value.contains("<parameter=") || value.contains("<function=")) call.flaw = kCutShort;
    members += members.empty() ? "" : ",";
    members += key.dump() + ":" + Json::parse(value).value_or(value).dump();
  }
  call.read_arguments("{" + members + "}");
  if (trim(text) != "</function>") call.flaw = kCutShort;
  return call;
}

ModelCall call_in_tags(std::string_view text) {
  text = trim(after_white_space(text));
  if (text.starts_with("<function=")) return call_in_markup(text);
  const Json body = Json::parse(std::string(text)).value_or(Json());
  ModelCall call{.name = body["name"].text()};
  size_t spellings = 0;
  for (const char* key : {"arguments", "parameters", "args"}) {
    if (!body.has(key)) continue;
    call.read_arguments(body[key]);
    ++spellings;
  }
  if (call.name.empty() || spellings > 1) call.flaw = "it is not one name with its arguments";
  return call;
}

}  // namespace

HermesScanner::Found HermesScanner::feed(std::string_view text) {
  held_ += text;
  Found found;
  std::string_view rest = held_;
  const auto pass = [&](size_t size) {
    rest.remove_prefix(size);
    held_offset_ += size;
  };
  const auto pass_prose = [&](size_t size) {
    found.prose += rest.substr(0, size);
    pass(size);
  };
  while (true) {
    if (inside_call_) {
      const size_t close = rest.find(kCloseTag, searched_);
      if (close == std::string::npos) {
        searched_ = rest.size() - std::min(rest.size(), kCloseTag.size());
        break;
      }
      const size_t size = close + kCloseTag.size();
      found.calls.push_back({held_offset_, held_offset_ + size,
                             call_in_tags(rest.substr(0, close).substr(kOpenTag.size()))});
      pass(size);
      inside_call_ = false;
    }
    const size_t open = rest.find(kOpenTag);
    pass_prose(open == std::string::npos ? rest.size() - partial_tag_size(rest) : open);
    if (open == std::string::npos) break;
    const auto is_call = starts_call(rest.substr(kOpenTag.size()));
    if (!is_call) break;
    if (!*is_call) pass_prose(kOpenTag.size());
    inside_call_ = *is_call;
    searched_ = 0;
  }
  held_.erase(0, held_.size() - rest.size());
  return found;
}

HermesScanner::Found HermesScanner::finish() {
  Found found;
  if (inside_call_) {
    found.calls.push_back({held_offset_, held_offset_ + held_.size(),
                           call_in_tags(std::string_view(held_).substr(kOpenTag.size()))});
  } else {
    found.prose = held_;
  }
  held_offset_ += held_.size();
  held_.clear();
  inside_call_ = false;
  return found;
}

}  // namespace clawgate
