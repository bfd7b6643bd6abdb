#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "ppo/training.h"

namespace clawgate::ppo {
namespace {

TEST(Ppo, GradientAgreesWithFiniteDifferences) {
  std::mt19937_64 random(3);
  ActorCritic network({{1, 0, 0.8}, {0, 1, 0.4}}, std::vector{0.5, -1.0, 0.0}, random);
  for (double& parameter : network.parameters()) parameter += 0.2 * (uniform(random) - 0.5);
  // Ratios inside the clip range and beyond both ends, with advantages of both signs.
  std::vector<Sample> batch;
  for (const double ratio : {0.5, 0.9, 1.1, 1.6}) {
    for (const double advantage : {-1.3, 0.7}) {
      Sample sample{.state = random() % 2, .advantage = advantage, .value_target = uniform(random)};
      for (int i = 0; i < 3; ++i) sample.mask.push_back(random() % 2 == 0);
      sample.log_probability =
          network.outputs()[sample.state].log_probability(sample.mask) - std::log(ratio);
      batch.push_back(sample);
    }
  }

  const std::vector<double> gradient = network.loss(batch).gradient;
  constexpr double kStep = 1e-5;
  for (size_t i = 0; i < gradient.size(); ++i) {
    double& parameter = network.parameters()[i];
    parameter += kStep;
    const double above = network.loss(batch).value;
    parameter -= 2 * kStep;
    const double below = network.loss(batch).value;
    parameter += kStep;
    ASSERT_NEAR(gradient[i], (above - below) / (2 * kStep), 1e-8) << "parameter " << i;
  }
  EXPECT_GT(std::ranges::max(gradient), 0.01);
}

// An episode pays 1 if the switches that it needs are on, and each switch that is on costs 0.1.
Problem covering_problem() {
  static const std::vector<std::vector<size_t>> kNeeds = {{0}, {0, 1}, {2, 3}, {2, 3}, {5}};
  Problem problem{.states = {{1, 0}, {0, 1}},
                  .episodes = {{0, 1}, std::vector<size_t>(39, 2)},
                  .first_logits = std::vector<double>(6)};
  // Switch 5 earns 1 in 40 episodes, which is less than it costs.
  problem.episodes[1].push_back(4);
  problem.reward = [](size_t episode, const Mask& mask) {
    const bool covered = std::ranges::all_of(kNeeds[episode], [&](size_t i) { return mask[i]; });
    return (covered ? 1 : 0) - 0.1 * static_cast<double>(std::ranges::count(mask, true));
  };
  return problem;
}

TEST(Ppo, FindsTheKnownOptimumFromAnySeed) {
  const std::vector<Mask> optimum = {{true, true, false, false, false, false},
                                     {false, false, true, true, false, false}};
  for (uint64_t seed = 1; seed <= 5; ++seed)
    EXPECT_EQ(train(covering_problem(), {.steps = 20'000, .seed = seed}), optimum) << seed;
}

TEST(Ppo, TheSeedDecidesEveryDraw) {
  const auto draws = [](uint64_t seed) {
    std::vector<Mask> seen;
    Problem problem = covering_problem();
    problem.reward = [&, reward = problem.reward](size_t episode, const Mask& mask) {
      seen.push_back(mask);
      return reward(episode, mask);
    };
    train(problem, {.steps = 1200, .seed = seed});
    return seen;
  };
  EXPECT_EQ(draws(7), draws(7));
  EXPECT_NE(draws(7), draws(8));
}

}  // namespace
}  // namespace clawgate::ppo
