// Proximal policy optimization for episodes of one step, whose action is a binary mask.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ppo/actor_critic.h"

namespace clawgate::ppo {

inline constexpr size_t kDefaultSteps = 50'000;

struct Problem {
  std::vector<State> states;
  // For each state, the episodes that start in it. None may be empty.
  std::vector<std::vector<size_t>> episodes;
  // One for each switch of the mask: its log-odds of being on when training starts.
  std::vector<double> first_logits;
  std::function<double(size_t episode, const Mask&)> reward;
};

struct Settings {
  size_t steps = kDefaultSteps;
  uint64_t seed = 1;
  std::function<void(size_t steps_done)> on_progress;
};

// The likeliest mask for each state, once trained.
std::vector<Mask> train(const Problem& problem, const Settings& settings);

}  // namespace clawgate::ppo
