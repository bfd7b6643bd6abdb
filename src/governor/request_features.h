// What the task model sees of a request: its words, their pairs and their parts, as hashes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clawgate {

struct Feature {
  uint32_t id;
  float value;
};

// Sorted by id, and of length 1 as a vector.
std::vector<Feature> features_of(std::string_view request);

// The id of the feature for one word, or for two in a row, in any inflection.
uint32_t phrase_feature(std::string_view phrase);
// The same for a word that opens the request.
uint32_t opening_feature(std::string_view word);

}  // namespace clawgate
