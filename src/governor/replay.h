// Past sessions, as they would have gone had other tools been exposed.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "governor/learned_scopes.h"
#include "governor/session_record.h"
#include "ppo/actor_critic.h"

namespace clawgate {

struct Score {
  double success = 0;
  double ser = 0;
  double reward = 0;
};

// One tool that a session had at hand.
struct EpisodeTool {
  // Its place in a mask.
  size_t index = 0;
  // Whether the session would get it when the mask has it on, and off. The policy and the hard
  // limits win over the one, and what the user asked for over the other.
  bool exposed_if_on = false;
  bool exposed_if_off = false;
  bool needed = false;
  int64_t blocked = 0;
};

struct Episode {
  Score score(const ppo::Mask& mask) const;
  // With no governor at all.
  Score score_with_all_tools() const;

  TaskState state;
  bool succeeded = false;
  std::vector<EpisodeTool> tools;
};

class Replay {
 public:
  // Takes the sessions that have an outcome and a task of one kind.
  Replay(const Policy& policy, std::span<const SessionRecord> sessions);

  const std::vector<ScopedTool>& tools() const { return tools_; }
  const std::vector<Episode>& episodes() const { return episodes_; }

  // What a task in this state gets before its words add anything.
  ppo::Mask mask_under(const LearnedScopes& learned, const TaskState& state) const;
  ToolChoices choices_in(const ppo::Mask& mask) const;

 private:
  Episode episode_of(const SessionRecord& session) const;

  const Policy& policy_;
  std::vector<ScopedTool> tools_;
  ppo::Mask callable_;
  std::vector<Episode> episodes_;
};

}  // namespace clawgate
