// Small questions about words, asked throughout this folder.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace clawgate::shell {

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_name_character(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// How many leading characters are letters, digits or underscores.
inline size_t name_size(std::string_view text) {
  return std::ranges::find_if_not(text, is_name_character) - text.begin();
}

inline bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && name_size(text) == text.size();
}

inline bool has_any(std::string_view text, std::string_view characters) {
  return std::ranges::any_of(characters, [text](char c) { return text.contains(c); });
}

inline std::string_view base_name(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path.substr(path.rfind('/') + 1);
}

}  // namespace clawgate::shell
