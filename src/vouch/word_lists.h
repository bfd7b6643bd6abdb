// The lists of words in rules/ that say how people ask for things and what arguments are for.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "base/yaml.h"

namespace clawgate {

using WordSet = std::set<std::string, std::less<>>;

// A top-level key of any of the files. Each is read once, and lives for ever.
const Yaml& word_table(std::string_view key);
const WordSet& word_list(std::string_view key);

WordSet words_in(std::string_view spaced);
// "replies" gives "reply". It needs only to treat a word and its plural alike.
std::string singular(std::string_view word);

}  // namespace clawgate
