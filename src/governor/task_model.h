// A linear model from a request's features to its task type.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace clawgate {

// The last one is for a request of none of the kinds.
inline constexpr std::array<std::string_view, 6> kTaskLabels = {
    "summarisation", "file_read", "web_research", "code_execution", "email", "unknown"};

using LabelScores = std::array<float, kTaskLabels.size()>;

struct FeatureWeights {
  uint32_t feature;
  LabelScores weights;
};

// Sorted by feature. The build trains it.
std::span<const FeatureWeights> embedded_task_model();

LabelScores softmax(LabelScores scores);
LabelScores label_probabilities(std::span<const FeatureWeights> model, std::string_view request);

}  // namespace clawgate
