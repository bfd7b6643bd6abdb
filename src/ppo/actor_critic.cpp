#include "ppo/actor_critic.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace clawgate::ppo {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

constexpr size_t kHiddenWidth = 64;
constexpr double kClip = 0.2;
constexpr double kValueWeight = 0.5;

// A layer's place among the parameters: its weights by column, then its biases.
struct Layer {
  Index inputs;
  Index outputs;
  size_t start;

  size_t biases() const { return start + static_cast<size_t>(inputs * outputs); }
  size_t end() const { return biases() + static_cast<size_t>(outputs); }
};

std::vector<Layer> layers_of(const std::vector<size_t>& widths) {
  std::vector<Layer> layers;
  for (size_t i = 1; i < widths.size(); ++i) {
    layers.push_back({static_cast<Index>(widths[i - 1]), static_cast<Index>(widths[i]),
                      layers.empty() ? 0 : layers.back().end()});
  }
  return layers;
}

double softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

}  // namespace

double uniform(std::mt19937_64& random) {
  return static_cast<double>(random() >> 11) * 0x1p-53;
}

double Output::log_probability(const Mask& mask) const {
  double sum = log_probability_of_none;
  for (size_t i = 0; i < mask.size(); ++i) sum += mask[i] ? logits[i] : 0;
  return sum;
}

Mask Output::likeliest() const {
  Mask mask;
  for (const double logit : logits) mask.push_back(logit > 0);
  return mask;
}

// Each layer's activations, with a column for each state. The last row of the last is the value.
struct ActorCritic::Pass {
  explicit Pass(const ActorCritic& network)
      : parameters(network.parameters_), layers(layers_of(network.widths_)) {
    MatrixXd input(layers[0].inputs, static_cast<Index>(network.states_.size()));
    for (Index i = 0; i < input.cols(); ++i)
      std::ranges::copy(network.states_[static_cast<size_t>(i)], input.col(i).data());
    activations.push_back(std::move(input));
    for (const Layer& layer : layers) {
      MatrixXd next = weights(layer) * activations.back();
      next.colwise() += Eigen::VectorXd::Map(&parameters[layer.biases()], layer.outputs);
      if (&layer != &layers.back()) next = next.array().tanh();
      activations.push_back(std::move(next));
    }
  }

  MatrixXd weights(const Layer& layer) const {
    return MatrixXd::Map(&parameters[layer.start], layer.outputs, layer.inputs);
  }

  std::vector<Output> outputs() const {
    std::vector<Output> all;
    for (const auto& column : activations.back().colwise()) {
      Output& output = all.emplace_back();
      output.logits.assign(column.data(), column.data() + column.size() - 1);
      output.value = column(column.size() - 1);
      for (const double logit : output.logits) {
        output.probabilities.push_back(1 / (1 + std::exp(-logit)));
        output.log_probability_of_none -= softplus(logit);
      }
    }
    return all;
  }

  // `slope` is the loss's derivative by the last activations.
  std::vector<double> backward(MatrixXd slope) const {
    std::vector<double> gradient(parameters.size());
    for (size_t i = layers.size(); i-- > 0;) {
      const Layer& layer = layers[i];
      const MatrixXd by_state = activations[i].transpose();
      MatrixXd::Map(&gradient[layer.start], layer.outputs, layer.inputs) = slope * by_state;
      Eigen::VectorXd::Map(&gradient[layer.biases()], layer.outputs) = slope.rowwise().sum();
      const MatrixXd reversed = weights(layer).transpose();
      slope = reversed * slope;
      slope.array() *= 1 - activations[i].array().square();
    }
    return gradient;
  }

  const std::vector<double>& parameters;
  std::vector<Layer> layers;
  std::vector<MatrixXd> activations;
};

ActorCritic::ActorCritic(std::vector<State> states, std::span<const double> first_logits,
                         std::mt19937_64& random)
    : states_(std::move(states)),
      widths_{states_.at(0).size(), kHiddenWidth, kHiddenWidth, first_logits.size() + 1} {
  const std::vector<Layer> layers = layers_of(widths_);
  parameters_.resize(layers.back().end());
  for (const Layer& layer : layers) {
    // A last layer near zero leaves the first choices to `first_logits`.
    const double gain = &layer == &layers.back() ? 0.01 : 1.5;
    const double bound = gain * std::sqrt(3.0 / static_cast<double>(layer.inputs));
    for (size_t i = layer.start; i < layer.biases(); ++i)
      parameters_[i] = bound * (2 * uniform(random) - 1);
  }
  std::ranges::copy(first_logits, &parameters_[layers.back().biases()]);
}

std::vector<Output> ActorCritic::outputs() const {
  return Pass(*this).outputs();
}

Loss ActorCritic::loss(std::span<const Sample> batch) const {
  const Pass pass(*this);
  const std::vector<Output> now = pass.outputs();
  MatrixXd slope = MatrixXd::Zero(pass.activations.back().rows(), pass.activations.back().cols());
  const double share = 1.0 / static_cast<double>(batch.size());
  double total = 0;
  for (const Sample& sample : batch) {
    const Output& output = now[sample.state];
    const double ratio = std::exp(output.log_probability(sample.mask) - sample.log_probability);
    const double plain = ratio * sample.advantage;
    const double clipped = std::clamp(ratio, 1 - kClip, 1 + kClip) * sample.advantage;
    const double error = output.value - sample.value_target;
    total += share * (kValueWeight * error * error - std::min(plain, clipped));

    double* column = slope.col(static_cast<Index>(sample.state)).data();
    column[sample.mask.size()] += share * 2 * kValueWeight * error;
    if (clipped < plain) continue;
    for (size_t i = 0; i < sample.mask.size(); ++i)
      column[i] -= share * plain * ((sample.mask[i] ? 1 : 0) - output.probabilities[i]);
  }
  return {total, pass.backward(std::move(slope))};
}

}  // namespace clawgate::ppo
