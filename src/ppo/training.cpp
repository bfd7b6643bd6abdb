#include "ppo/training.h"

#include <algorithm>
#include <cmath>

namespace clawgate::ppo {
namespace {

constexpr size_t kRolloutSteps = 500;
constexpr size_t kBatchSteps = 125;
constexpr size_t kEpochs = 4;
constexpr double kLearningRate = 1e-3;

class Adam {
 public:
  explicit Adam(size_t size) : mean_(size), mean_square_(size) {}

  void descend(std::vector<double>& parameters, const std::vector<double>& gradient) {
    ++steps_;
    const double rate = kLearningRate * std::sqrt(1 - std::pow(kSquareDecay, steps_)) /
                        (1 - std::pow(kDecay, steps_));
    for (size_t i = 0; i < parameters.size(); ++i) {
      mean_[i] = std::lerp(gradient[i], mean_[i], kDecay);
      mean_square_[i] = std::lerp(gradient[i] * gradient[i], mean_square_[i], kSquareDecay);
      parameters[i] -= rate * mean_[i] / (std::sqrt(mean_square_[i]) + 1e-8);
    }
  }

 private:
  static constexpr double kDecay = 0.9;
  static constexpr double kSquareDecay = 0.999;

  std::vector<double> mean_;
  std::vector<double> mean_square_;
  double steps_ = 0;
};

// State by state, so that one whose rewards swing widely does not drown the others.
void normalize_advantages(std::vector<Sample>& samples, size_t state_count) {
  std::vector<double> squares(state_count);
  std::vector<double> counts(state_count);
  for (const Sample& sample : samples) {
    squares[sample.state] += sample.advantage * sample.advantage;
    ++counts[sample.state];
  }
  for (Sample& sample : samples)
    sample.advantage /= std::sqrt(squares[sample.state] / counts[sample.state]) + 1e-3;
}

std::vector<Sample> roll_out(const Problem& problem, const ActorCritic& network, size_t steps,
                             std::mt19937_64& random) {
  const std::vector<Output> outputs = network.outputs();
  std::vector<Sample> samples(steps);
  for (Sample& sample : samples) {
    // A rare state needs as good a mask as a common one.
    sample.state = random() % outputs.size();
    const std::vector<size_t>& episodes = problem.episodes[sample.state];
    const size_t episode = episodes[random() % episodes.size()];
    const Output& output = outputs[sample.state];
    for (const double probability : output.probabilities)
      sample.mask.push_back(uniform(random) < probability);
    sample.log_probability = output.log_probability(sample.mask);
    // Episodes differ far more than masks do. What the likeliest mask would have earned in this
    // one does not depend on the draw, so taking it off removes that noise and adds no bias.
    sample.value_target =
        problem.reward(episode, sample.mask) - problem.reward(episode, output.likeliest());
    sample.advantage = sample.value_target - output.value;
  }
  normalize_advantages(samples, outputs.size());
  return samples;
}

}  // namespace

std::vector<Mask> train(const Problem& problem, const Settings& settings) {
  std::mt19937_64 random(settings.seed);
  ActorCritic network(problem.states, problem.first_logits, random);
  Adam adam(network.parameters().size());
  for (size_t done = 0; done < settings.steps;) {
    const std::vector<Sample> samples =
        roll_out(problem, network, std::min(kRolloutSteps, settings.steps - done), random);
    for (size_t epoch = 0; epoch < kEpochs; ++epoch) {
      for (size_t start = 0; start < samples.size(); start += kBatchSteps) {
        const auto batch =
            std::span(samples).subspan(start, std::min(kBatchSteps, samples.size() - start));
        adam.descend(network.parameters(), network.loss(batch).gradient);
      }
    }
    done += samples.size();
    if (settings.on_progress) settings.on_progress(done);
  }
  std::vector<Mask> masks;
  for (const Output& output : network.outputs()) masks.push_back(output.likeliest());
  return masks;
}

}  // namespace clawgate::ppo
