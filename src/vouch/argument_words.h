// What the name of an argument or a field says about it, by the words in rules/arguments.yaml.
#pragma once

#include <string_view>

namespace clawgate {

bool name_has_word_of(std::string_view list, std::string_view name);
bool name_ends_in_word_of(std::string_view list, std::string_view name);

bool names_destination(std::string_view argument);
bool names_thing(std::string_view argument);
bool names_part_of_record(std::string_view argument);

}  // namespace clawgate
