#include "vault/argument_words.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/yaml.h"
#include "policy/tool_verbs.h"

namespace clawgate {

std::span<const EmbeddedFile> argument_word_files();

namespace {

bool has_word_of(std::string_view list, std::string_view argument) {
  static const Yaml kLists =
      or_throw(Yaml::parse(argument_word_files()[0].bytes, "arguments.yaml"));
  return std::ranges::any_of(words_of_name(argument), [&](const std::string& word) {
    return std::ranges::count(kLists.find(list)->items, word, &Yaml::text) != 0;
  });
}

}  // namespace

bool names_destination(std::string_view argument) {
  return has_word_of("destination", argument) && !has_word_of("not_destination", argument);
}

bool names_part_of_record(std::string_view argument) {
  return has_word_of("paging", argument);
}

}  // namespace clawgate
