#include "governor/request_features.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <initializer_list>

#include "base/text.h"

namespace clawgate {
namespace {

constexpr float kWordValue = 1;
constexpr float kPairValue = 0.8F;
constexpr float kOpeningValue = 1.4F;
constexpr float kSecondWordValue = 0.7F;
constexpr float kSkeletonValue = 0.5F;
constexpr float kPartValue = 0.2F;
constexpr size_t kPartSize = 4;

// What comes before the verb of a request.
constexpr std::string_view kPreamble =
    " a also and can could d go hello hey hi i id just kindly let lets like me need now ok okay "
    "please pls plz quickly s so then to u want will would you ";
constexpr std::string_view kSiteEndings = " ai co com de dev edu gov io net org uk ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.contains(" " + std::string(word) + " ");
}

uint32_t hashed(std::initializer_list<std::string_view> parts) {
  uint32_t hash = 2166136261U;
  for (const std::string_view part : parts) {
    for (const char c : part) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    hash *= 16777619U;
  }
  return hash;
}

bool is_letter(unsigned char c) {
  return std::isalpha(c) != 0 || c >= 0x80;
}

std::string_view stem_of(std::string_view word) {
  if (word == "news" || word.ends_with("ss")) return word;
  for (const std::string_view ending : {"ing", "ed", "s"}) {
    if (!word.ends_with(ending) || word.size() < ending.size() + 3) continue;
    word.remove_suffix(ending.size());
    break;
  }
  if (word.size() > 3 && (word.ends_with('e') || word.back() == word[word.size() - 2]))
    word.remove_suffix(1);
  return word;
}

// Most slips of the fingers leave the first letter and the set of consonants as they are.
std::string skeleton_of(std::string_view stem) {
  std::string skeleton(1, stem.front());
  for (const char consonant : std::string_view("bcdfghjklmnpqrstvwxz")) {
    if (stem.substr(1).contains(consonant)) skeleton += consonant;
  }
  return skeleton;
}

// The token for text that is not prose, such as a link or a path. Empty for prose.
std::string_view shape_of(std::string_view chunk) {
  const std::string_view host = chunk.substr(0, chunk.find('/'));
  const size_t dot = host.rfind('.');
  const bool has_dot = dot != std::string_view::npos;
  if (chunk.contains("://")) return "<url>";
  if (chunk.contains('@') && has_dot) return "<address>";
  if (has_dot && is_listed(kSiteEndings, lowercase(host.substr(dot + 1)))) return "<url>";
  if (chunk.size() > 1 && chunk.starts_with('-')) return "<flag>";
  if (std::ranges::none_of(chunk, is_letter)) return "<number>";
  if (chunk.contains('(') || chunk.contains('=')) return "<code>";
  if (chunk.size() > 3 && chunk.find_first_of("./\\") != std::string_view::npos) return "<file>";
  const auto is_hump = [](unsigned char a, unsigned char b) {
    return std::islower(a) != 0 && std::isupper(b) != 0;
  };
  const bool is_name =
      chunk.contains('_') || std::ranges::adjacent_find(chunk, is_hump) != chunk.end();
  return is_name ? "<name>" : "";
}

void add_tokens(std::string_view chunk, std::vector<std::string>& tokens) {
  const size_t start = chunk.find_first_not_of("\"'`([{<*");
  const size_t last = chunk.find_last_not_of("\"'`)]}>*.,;:!?");
  if (last == std::string_view::npos || start > last) return;
  chunk = chunk.substr(start, last + 1 - start);
  if (const std::string_view shape = shape_of(chunk); !shape.empty()) {
    tokens.emplace_back(shape);
    return;
  }
  std::string letters = replace_all(replace_all(lowercase(chunk), "'", ""), "’", "");
  std::ranges::replace_if(letters, std::not_fn(is_letter), ' ');
  for (const std::string_view word : split(letters, ' ')) {
    if (!word.empty()) tokens.emplace_back(word);
  }
}

std::vector<std::string> tokens_of(std::string_view request) {
  std::string spaced(request);
  std::ranges::replace_if(spaced, [](unsigned char c) { return std::isspace(c) != 0; }, ' ');
  std::vector<std::string> tokens;
  for (const std::string_view chunk : split(spaced, ' ')) add_tokens(chunk, tokens);
  return tokens;
}

void add_spelling_features(std::string_view word, std::vector<Feature>& features) {
  if (word.size() < kPartSize || word.starts_with('<')) return;
  features.push_back({hashed({"skeleton", skeleton_of(stem_of(word))}), kSkeletonValue});
  const std::string marked = "^" + std::string(word) + "$";
  for (size_t i = 0; i + kPartSize <= marked.size(); ++i)
    features.push_back(
        {hashed({"part", std::string_view(marked).substr(i, kPartSize)}), kPartValue});
}

}  // namespace

uint32_t phrase_feature(std::string_view phrase) {
  const size_t gap = phrase.find(' ');
  if (gap == std::string_view::npos) return hashed({"word", stem_of(phrase)});
  return hashed({"pair", stem_of(phrase.substr(0, gap)), stem_of(phrase.substr(gap + 1))});
}

uint32_t opening_feature(std::string_view word) {
  return hashed({"opening", stem_of(word)});
}

std::vector<Feature> features_of(std::string_view request) {
  const std::vector<std::string> tokens = tokens_of(request);
  std::vector<Feature> features;
  const auto opening = std::ranges::find_if(
      tokens, [](const std::string& token) { return !is_listed(kPreamble, token); });
  if (opening != tokens.end()) features.push_back({opening_feature(*opening), kOpeningValue});
  for (auto token = opening; token != tokens.end(); ++token) {
    features.push_back({phrase_feature(*token), kWordValue});
    if (token != opening)
      features.push_back({phrase_feature(token[-1] + " " + *token), kPairValue});
    if (token == opening + 1)
      features.push_back({hashed({"second", stem_of(*token)}), kSecondWordValue});
    add_spelling_features(*token, features);
  }
  std::ranges::sort(features, {}, &Feature::id);
  features.erase(std::ranges::unique(features, {}, &Feature::id).begin(), features.end());
  float squares = 0;
  for (const Feature& feature : features) squares += feature.value * feature.value;
  for (Feature& feature : features) feature.value /= std::sqrt(squares);
  return features;
}

}  // namespace clawgate
