// A network with two hidden layers, and PPO's loss on it. For each state it gives a value, and for
// each switch of the action the odds of being on. Only actor_critic.cpp compiles Eigen.
#pragma once

#include <cstddef>
#include <random>
#include <span>
#include <vector>

namespace clawgate::ppo {

using Mask = std::vector<bool>;
using State = std::vector<double>;

struct Output {
  double log_probability(const Mask& mask) const;
  Mask likeliest() const;

  std::vector<double> logits;
  std::vector<double> probabilities;
  double value = 0;
  // Of the mask with every switch off.
  double log_probability_of_none = 0;
};

struct Sample {
  size_t state = 0;
  Mask mask;
  // Under the network that drew the mask.
  double log_probability = 0;
  double advantage = 0;
  double value_target = 0;
};

struct Loss {
  double value = 0;
  std::vector<double> gradient;
};

// From 0 up to 1. The standard distributions differ between libraries, so a seed would not carry.
double uniform(std::mt19937_64& random);

class ActorCritic {
 public:
  // There are few states, so one pass over all of them serves a whole batch.
  ActorCritic(std::vector<State> states, std::span<const double> first_logits,
              std::mt19937_64& random);

  // One for each state.
  std::vector<Output> outputs() const;
  // The clipped surrogate objective, negated, plus the value's squared error.
  Loss loss(std::span<const Sample> batch) const;

  std::vector<double>& parameters() { return parameters_; }

 private:
  struct Pass;

  std::vector<State> states_;
  // The width of each layer, from the input on.
  std::vector<size_t> widths_;
  std::vector<double> parameters_;
};

}  // namespace clawgate::ppo
