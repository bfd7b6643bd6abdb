// Reads past actions back from an audit log or a Claude Code transcript.
#pragma once

#include <vector>

#include "policy/action.h"
#include "policy/decision.h"

namespace clawgate {

struct PastAction {
  Action action;
  // What the policy of that time said. A transcript's calls count as allowed.
  Tier tier = Tier::allow;
  // Then the tool is no built-in one, whatever its name.
  bool at_mcp_door = false;
};

// The actions that one line was the policy's first word on. Most lines hold none.
std::vector<PastAction> past_actions_in(const Json& line);

}  // namespace clawgate
