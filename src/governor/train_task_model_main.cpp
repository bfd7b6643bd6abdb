// train_task_model RULES_FOLDER OUTPUT.cpp [--mistakes]
// Fits the task model by logistic regression, and scales it so that its confidence matches how
// often it is right on requests that it was not trained on. The same input gives the same output.
#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "governor/request_features.h"
#include "governor/task_model.h"

namespace clawgate {
namespace {

constexpr size_t kFolds = 5;
constexpr int kEpochs = 10;
constexpr float kFirstRate = 1;
constexpr float kCueValue = 0.8F;

// The rows of the weight table that a feature adds to: its own, and those of its cue groups.
struct Term {
  size_t row;
  float value;
};

class Vocabulary {
 public:
  explicit Vocabulary(const Yaml& cues) {
    for (const auto& [name, group] : cues.entries) {
      const size_t anywhere = rows_++;
      const size_t opening = rows_++;
      for (const std::string_view cue : split(group.text, ' ')) {
        terms_of(phrase_feature(replace_all(cue, "_", " "))).push_back({anywhere, kCueValue});
        if (!cue.contains('_')) terms_of(opening_feature(cue)).push_back({opening, kCueValue});
      }
    }
  }

  std::vector<Term> encode(std::string_view request) {
    std::vector<Term> terms;
    for (const Feature& feature : features_of(request)) {
      for (const Term& term : terms_of(feature.id))
        terms.push_back({term.row, term.value * feature.value});
    }
    return terms;
  }

  size_t rows() const { return rows_; }
  const std::map<uint32_t, std::vector<Term>>& features() const { return features_; }

 private:
  std::vector<Term>& terms_of(uint32_t feature) {
    std::vector<Term>& terms = features_[feature];
    if (terms.empty()) terms.push_back({rows_++, 1});
    return terms;
  }

  std::map<uint32_t, std::vector<Term>> features_;
  size_t rows_ = 0;
};

struct Example {
  std::string request;
  size_t label;
  std::vector<Term> terms;
  // From a model that did not see it.
  LabelScores held_out_scores;
};

using Weights = std::vector<LabelScores>;

LabelScores scores_of(const Weights& weights, const std::vector<Term>& terms, float scale = 1) {
  LabelScores scores{};
  for (const auto& [row, value] : terms) {
    std::ranges::transform(scores, weights[row], scores.begin(),
                           [&](float sum, float weight) { return sum + scale * value * weight; });
  }
  return scores;
}

Weights fitted(const std::vector<Example>& examples, size_t rows, size_t fold_left_out) {
  Weights weights(rows);
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const float rate = kFirstRate * static_cast<float>(kEpochs - epoch) / kEpochs;
    for (size_t i = 0; i < examples.size(); ++i) {
      if (i % kFolds == fold_left_out) continue;
      LabelScores errors = softmax(scores_of(weights, examples[i].terms));
      errors[examples[i].label] -= 1;
      for (const auto& [row, value] : examples[i].terms) {
        std::ranges::transform(weights[row], errors, weights[row].begin(),
                               [&](float weight, float e) { return weight - rate * value * e; });
      }
    }
  }
  return weights;
}

LabelScores held_out_probabilities(const Example& example, float scale) {
  LabelScores scores = example.held_out_scores;
  for (float& score : scores) score *= scale;
  return softmax(scores);
}

// The scale under which the held-out labels are likeliest.
float calibrated_scale(const std::vector<Example>& examples) {
  std::map<double, float> by_loss;
  for (int tenths = 5; tenths <= 30; ++tenths) {
    const float scale = static_cast<float>(tenths) / 10;
    double loss = 0;
    for (const Example& example : examples)
      loss -= std::log(held_out_probabilities(example, scale)[example.label]);
    by_loss[loss] = scale;
  }
  return by_loss.begin()->second;
}

std::vector<Example> read_examples(const std::string& folder, Vocabulary& vocabulary) {
  std::vector<Example> examples;
  for (size_t label = 0; label < kTaskLabels.size(); ++label) {
    const std::string text =
        or_throw(read_file(fmt::format("{}/requests/{}.txt", folder, kTaskLabels[label])));
    for (const std::string_view line : split(text, '\n')) {
      if (!trim(line).empty())
        examples.push_back({std::string(line), label, vocabulary.encode(line)});
    }
  }
  // std::shuffle differs between libraries.
  std::mt19937 random(1);
  for (size_t i = examples.size(); i > 1; --i) std::swap(examples[i - 1], examples[random() % i]);
  return examples;
}

void print_mistakes(const std::vector<Example>& examples, float scale) {
  for (const Example& example : examples) {
    const LabelScores probabilities = held_out_probabilities(example, scale);
    const auto* best = std::ranges::max_element(probabilities);
    const auto label = static_cast<size_t>(best - probabilities.data());
    if (label == example.label) continue;
    fmt::print("{:.2f} {} for {}: {}\n", *best, kTaskLabels[label], kTaskLabels[example.label],
               example.request);
  }
}

std::string source_file(const Vocabulary& vocabulary, const Weights& weights, float scale) {
  std::string rows;
  for (const auto& [feature, terms] : vocabulary.features()) {
    rows += fmt::format("{{{}U,{{", feature);
    for (const float weight : scores_of(weights, terms, scale))
      rows += fmt::format("{:.2f}F,", weight);
    rows += "}},\n";
  }
  return fmt::format(R"(#include "governor/task_model.h"
std::span<const clawgate::FeatureWeights> clawgate::embedded_task_model() {{
static const FeatureWeights rows[] = {{
{}}};
return rows;
}}
)",
                     rows);
}

void train(const std::string& folder, const std::string& output, bool show_mistakes) {
  const std::string cue_file = folder + "/cues.yaml";
  Vocabulary vocabulary(or_throw(Yaml::parse(or_throw(read_file(cue_file)), cue_file)));
  std::vector<Example> examples = read_examples(folder, vocabulary);
  for (size_t fold = 0; fold < kFolds; ++fold) {
    const Weights weights = fitted(examples, vocabulary.rows(), fold);
    for (size_t i = fold; i < examples.size(); i += kFolds)
      examples[i].held_out_scores = scores_of(weights, examples[i].terms);
  }
  const float scale = calibrated_scale(examples);
  if (show_mistakes) print_mistakes(examples, scale);
  const Weights weights = fitted(examples, vocabulary.rows(), kFolds);
  or_throw(replace_file(output, source_file(vocabulary, weights, scale), 0644));
}

}  // namespace
}  // namespace clawgate

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw clawgate::Failure("give the rules' folder and the file to write");
    clawgate::train(argv[1], argv[2], argc > 3);
    return 0;
  } catch (const clawgate::Failure& failure) {
    clawgate::report(failure.what());
    return 1;
  }
}
