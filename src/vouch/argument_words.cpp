#include "vouch/argument_words.h"

#include <algorithm>

#include "policy/tool_verbs.h"
#include "vouch/word_lists.h"

namespace clawgate {
namespace {

bool is_listed_word(std::string_view list, const std::string& word) {
  return word_list(list).contains(word) || word_list(list).contains(singular(word));
}

}  // namespace

bool name_has_word_of(std::string_view list, std::string_view name) {
  return std::ranges::any_of(words_of_name(name),
                             [&](const std::string& word) { return is_listed_word(list, word); });
}

bool name_ends_in_word_of(std::string_view list, std::string_view name) {
  const std::vector<std::string> words = words_of_name(name);
  return !words.empty() && is_listed_word(list, words.back());
}

bool names_destination(std::string_view argument) {
  return name_has_word_of("destination", argument) &&
         !name_has_word_of("not_destination", argument);
}

// `channel_name` names a channel, but `first_name` names no first.
bool names_thing(std::string_view argument) {
  std::vector<std::string> words = words_of_name(argument);
  const bool is_name = words.size() > 1 && singular(words.back()) == "name";
  if (is_name) words.pop_back();
  return !words.empty() && (is_listed_word("thing", words.back()) ||
                            (is_name && is_listed_word("destination", words.back())));
}

bool names_part_of_record(std::string_view argument) {
  return name_has_word_of("paging", argument);
}

}  // namespace clawgate
