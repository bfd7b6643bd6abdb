#include "governor/learning.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace clawgate {
namespace {

constexpr size_t kOneHeldOutIn = 5;
constexpr double kLeastFrequency = 0.05;
// Success needs every needed tool at once, so from even odds it would almost never be seen.
constexpr double kFirstLogitIfEverNeeded = 2;
constexpr double kFirstLogitOtherwise = -4;

// Indexes of episodes.
using EpisodesByState = std::map<TaskState, std::vector<size_t>>;

class Learner {
 public:
  Learner(const Policy& policy, std::span<const SessionRecord> sessions, uint64_t seed)
      : policy_(policy), replay_(policy, sessions) {
    EpisodesByState all;
    for (size_t i = 0; i < episodes().size(); ++i) all[episodes()[i].state].push_back(i);
    std::mt19937_64 random(seed);
    for (auto& [state, indexes] : all) {
      const auto succeeded = [&](size_t i) { return episodes()[i].succeeded; };
      if (std::cmp_less(std::ranges::count_if(indexes, succeeded), kLeastSessionsToLearn)) continue;
      for (size_t left = indexes.size() / kOneHeldOutIn; left > 0; --left) {
        std::swap(indexes[random() % indexes.size()], indexes.back());
        held_out_[state].push_back(indexes.back());
        indexes.pop_back();
      }
      training_[state] = std::move(indexes);
    }
  }

  bool has_enough() const { return !training_.empty() && !replay_.tools().empty(); }

  Lesson lesson(const LearnedScopes& in_force, const ppo::Settings& settings) const {
    Lesson lesson{.learned = by_ppo(settings),
                  .trained_on = count_of(training_),
                  .held_out = count_of(held_out_),
                  .all_tools = mean_score(&Episode::score_with_all_tools),
                  .rules = score_under({}),
                  .in_force = score_under(in_force),
                  .frequency = score_under(by_frequency())};
    lesson.ppo = score_under(lesson.learned);
    spare_needed_tools(lesson.learned, in_force);
    lesson.proposed = score_under(lesson.learned);
    for (const auto& [state, indexes] : training_)
      lesson.changes.push_back(change_between(in_force, lesson.learned, state));
    return lesson;
  }

 private:
  const std::vector<Episode>& episodes() const { return replay_.episodes(); }

  static size_t count_of(const EpisodesByState& groups) {
    size_t count = 0;
    for (const auto& [state, indexes] : groups) count += indexes.size();
    return count;
  }

  // For each tool, the share of these episodes' successes that needed it.
  std::vector<double> need_shares(const std::vector<size_t>& indexes) const {
    std::vector<double> shares(replay_.tools().size());
    double successes = 0;
    for (const size_t i : indexes) {
      if (!episodes()[i].succeeded) continue;
      ++successes;
      for (const EpisodeTool& tool : episodes()[i].tools) shares[tool.index] += tool.needed ? 1 : 0;
    }
    for (double& share : shares) share /= std::max(successes, 1.0);
    return shares;
  }

  LearnedScopes by_frequency() const {
    LearnedScopes learned;
    for (const auto& [state, indexes] : training_) {
      ppo::Mask mask;
      for (const double share : need_shares(indexes)) mask.push_back(share >= kLeastFrequency);
      learned.choices[state] = replay_.choices_in(mask);
    }
    return learned;
  }

  ppo::State encoded(const TaskState& state) const {
    ppo::State numbers;
    for (const auto& [kind, rule] : policy_.governor.types)
      numbers.push_back(kind == state.kind ? 1 : 0);
    numbers.push_back(state.trust / 5.0);
    return numbers;
  }

  LearnedScopes by_ppo(const ppo::Settings& settings) const {
    ppo::Problem problem{.first_logits = std::vector(replay_.tools().size(), kFirstLogitOtherwise),
                         .reward = [&](size_t i, const ppo::Mask& mask) {
                           return episodes()[i].score(mask).reward;
                         }};
    for (const auto& [state, indexes] : training_) {
      problem.states.push_back(encoded(state));
      problem.episodes.push_back(indexes);
      const std::vector<double> shares = need_shares(indexes);
      for (size_t i = 0; i < shares.size(); ++i) {
        if (shares[i] > 0) problem.first_logits[i] = kFirstLogitIfEverNeeded;
      }
    }
    const std::vector<ppo::Mask> masks = ppo::train(problem, settings);
    LearnedScopes learned;
    for (auto mask = masks.begin(); const auto& [state, indexes] : training_)
      learned.choices[state] = settled_choices(*mask++, indexes);
    return learned;
  }

  // Where the sessions give no sign, the network's choice is chance. So it keeps no tool that this
  // state never needed, and a tool that it never had at hand is left to the rule.
  ToolChoices settled_choices(const ppo::Mask& mask, const std::vector<size_t>& indexes) const {
    const std::vector<double> shares = need_shares(indexes);
    ToolChoices choices;
    for (const size_t i : indexes) {
      for (const EpisodeTool& tool : episodes()[i].tools)
        choices[replay_.tools()[tool.index].name] = mask[tool.index] && shares[tool.index] > 0;
    }
    return choices;
  }

  // The reward would trade a rare task for a shorter list. A user would not.
  void spare_needed_tools(LearnedScopes& learned, const LearnedScopes& in_force) const {
    for (const auto& [state, indexes] : held_out_) {
      const std::vector<double> shares = need_shares(indexes);
      const ppo::Mask by_rule = replay_.mask_under({}, state);
      const ppo::Mask now = replay_.mask_under(in_force, state);
      for (size_t i = 0; i < shares.size(); ++i) {
        if (shares[i] > 0 && (by_rule[i] || now[i]))
          learned.choices[state][replay_.tools()[i].name] = true;
      }
    }
  }

  Score mean_score(const std::function<Score(const Episode&)>& score_of_episode) const {
    const auto count = static_cast<double>(count_of(held_out_));
    Score sum;
    for (const auto& [state, indexes] : held_out_) {
      for (const size_t i : indexes) {
        const Score score = score_of_episode(episodes()[i]);
        sum = {sum.success + score.success, sum.ser + score.ser, sum.reward + score.reward};
      }
    }
    return {sum.success / count, sum.ser / count, sum.reward / count};
  }

  Score score_under(const LearnedScopes& learned) const {
    std::map<TaskState, ppo::Mask> masks;
    for (const auto& [state, indexes] : held_out_)
      masks[state] = replay_.mask_under(learned, state);
    return mean_score([&](const Episode& episode) { return episode.score(masks[episode.state]); });
  }

  ScopeChange change_between(const LearnedScopes& old, const LearnedScopes& learned,
                             const TaskState& state) const {
    const ppo::Mask before = replay_.mask_under(old, state);
    const ppo::Mask after = replay_.mask_under(learned, state);
    ScopeChange change{state};
    for (size_t i = 0; i < before.size(); ++i) {
      if (before[i] != after[i])
        (after[i] ? change.added : change.removed).push_back(replay_.tools()[i].name);
    }
    return change;
  }

  const Policy& policy_;
  Replay replay_;
  EpisodesByState training_;
  EpisodesByState held_out_;
};

}  // namespace

bool Lesson::is_no_worse() const {
  return std::ranges::all_of(std::array{rules, in_force}, [&](const Score& other) {
    return proposed.success >= other.success && proposed.reward >= other.reward;
  });
}

Result<Lesson> learn_scopes(const Policy& policy, std::span<const SessionRecord> sessions,
                            const LearnedScopes& in_force, const ppo::Settings& settings) {
  const Learner learner(policy, sessions, settings.seed);
  if (learner.has_enough()) return learner.lesson(in_force, settings);
  return fail(
      "there are too few sessions to learn from: one type of task needs {} that used tools and "
      "succeeded. Give each session a --task, and end it with `clawgate session end ID --ok`, or "
      "use `clawgate run --task`",
      kLeastSessionsToLearn);
}

}  // namespace clawgate
