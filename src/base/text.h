// Small operations on UTF-8 text. Letter case means ASCII case.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clawgate {

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string percent_decoded(std::string_view text);

// The whole text as a number, or nothing.
std::optional<int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);

// `*` matches any run of characters and `?` any one byte.
bool glob_matches(std::string_view pattern, std::string_view text);
bool is_glob(std::string_view pattern);

// The candidate that `word` is most likely a misspelling of.
std::optional<std::string_view> closest_word(std::string_view word,
                                             std::span<const std::string_view> candidates);

struct CodePoint {
  char32_t value;
  size_t size;
};

// The first code point, or nothing for bytes that are not UTF-8. Surrogates are accepted, since
// JSON strings can hold lone ones.
std::optional<CodePoint> first_code_point(std::string_view text);
void append_code_point(std::string& text, char32_t value);

// At most `size` bytes, cut between characters.
std::string_view prefix_of(std::string_view text, size_t size);

// Text that is safe for a terminal: control, invisible and direction-changing characters are
// spelled out as escapes.
std::string visible(std::string_view text);

// One word for a POSIX shell.
std::string shell_quoted(std::string_view word);

}  // namespace clawgate
