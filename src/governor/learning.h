// Learns scopes from past sessions, and tries them on sessions that training did not see.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "governor/replay.h"
#include "ppo/training.h"

namespace clawgate {

// A kind and trust with fewer successful sessions keeps its rule.
inline constexpr size_t kLeastSessionsToLearn = 5;

struct ScopeChange {
  TaskState state;
  std::vector<std::string> added;
  std::vector<std::string> removed;
};

struct Lesson {
  bool is_no_worse() const;

  LearnedScopes learned;
  size_t trained_on = 0;
  size_t held_out = 0;
  // Means over the held-out sessions.
  Score all_tools;
  Score rules;
  Score in_force;
  Score frequency;
  Score ppo;
  // Of `learned`: PPO's choice, with the tools put back that it took from a held-out success.
  Score proposed;
  // From the scopes in force to the learned ones.
  std::vector<ScopeChange> changes;
};

// Fails when there are too few sessions.
Result<Lesson> learn_scopes(const Policy& policy, std::span<const SessionRecord> sessions,
                            const LearnedScopes& in_force, const ppo::Settings& settings);

}  // namespace clawgate
