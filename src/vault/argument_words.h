// What an argument's name says about it, by the words in rules/arguments.yaml.
#pragma once

#include <string_view>

namespace clawgate {

bool names_destination(std::string_view argument);
bool names_part_of_record(std::string_view argument);

}  // namespace clawgate
