// The steps that preview and commit both take: find the sink, and decide under the policy now in
// force.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

enum class Performer { executor, runtime };

struct Target {
  // "mcp:SERVER", or "runtime".
  std::string sink;
  McpRoute route;
  // Why the action cannot be performed, whatever the policy says.
  std::optional<Decision> obstacle;
};

Task<Target> find_target(GateState& state, const Request& request, Performer performer);

// The policy's decision, lifted by a grant, and then denied by an obstacle or an ended session.
// It uses nothing up, and leaves limits to the caller.
Decision judge(GateState& state, const Request& request, const Target& target);

// What a call that goes on with these `answers` is known by in GateState::continuations.
std::string continuation_key(const Request& request, const Target& target,
                             const Json& request_state);

}  // namespace clawgate
