// Builds tokens at run time, so that the repository holds none that looks real.
#pragma once

#include <map>
#include <random>
#include <string>
#include <string_view>

namespace clawgate {

// Replaces each {a36} by that many characters of an alphabet; see rules/scan/secret.yaml.
inline std::string made_up(std::string_view notation, unsigned seed = 1) {
  static const std::string kLower = "abcdefghijklmnopqrstuvwxyz";
  static const std::string kUpper = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  static const std::string kDigits = "0123456789";
  static const std::map<char, std::string> kAlphabets = {{'a', kLower + kUpper + kDigits},
                                                         {'b', kLower + kUpper + kDigits + "+/"},
                                                         {'d', kDigits},
                                                         {'h', kDigits + "abcdef"},
                                                         {'l', kLower},
                                                         {'u', kUpper},
                                                         {'x', "x"},
                                                         {'-', "-"}};
  std::mt19937 random(seed);
  std::string text;
  for (size_t at = 0; at < notation.size(); ++at) {
    const size_t end = notation.find_first_not_of(kDigits, at + 2);
    if (notation[at] != '{' || end == std::string_view::npos || end == at + 2 ||
        notation[end] != '}') {
      text += notation[at];
      continue;
    }
    const std::string& alphabet = kAlphabets.at(notation[at + 1]);
    for (int left = std::stoi(std::string(notation.substr(at + 2, end - at - 2))); left > 0; --left)
      text += alphabet[random() % alphabet.size()];
    at = end;
  }
  return text;
}

}  // namespace clawgate
