#include "governor/task_model.h"

#include <algorithm>
#include <cmath>

#include "governor/request_features.h"

namespace clawgate {

LabelScores softmax(LabelScores scores) {
  const float highest = std::ranges::max(scores);
  float sum = 0;
  for (float& score : scores) sum += score = std::exp(score - highest);
  for (float& score : scores) score /= sum;
  return scores;
}

LabelScores label_probabilities(std::span<const FeatureWeights> model, std::string_view request) {
  LabelScores scores{};
  for (const auto& [id, value] : features_of(request)) {
    const auto row = std::ranges::lower_bound(model, id, {}, &FeatureWeights::feature);
    if (row == model.end() || row->feature != id) continue;
    for (size_t label = 0; label < scores.size(); ++label)
      scores[label] += value * row->weights[label];
  }
  return softmax(scores);
}

}  // namespace clawgate
