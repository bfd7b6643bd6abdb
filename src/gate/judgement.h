// The steps that preview and commit both take: find the sink, and decide under the policy now in
// force.
#pragma once

#include "gate/gate_state.h"
#include "vault/opening.h"

namespace clawgate {

enum class Performer { executor, runtime };

struct Target {
  // What is judged and sent. It may hold sealed values, so never log it or show it to the agent.
  const Action& real_action(const Request& request) const {
    return opened ? opened->action : request.action;
  }

  // "mcp:SERVER", "web" or "runtime".
  std::string sink;
  McpRoute route;
  // Why the action cannot be performed, whatever the policy says.
  std::optional<Decision> obstacle;
  // Only for the executor, and an action that has handles.
  std::optional<OpenedAction> opened;
};

Task<Target> find_target(GateState& state, const Request& request, Performer performer);

// The policy's decision, lifted by a grant, and then denied by an obstacle or an ended session.
// It uses nothing up, and leaves limits to the caller.
Decision judge(GateState& state, const Request& request, const Target& target);

// What a call that goes on with these `answers` is known by in GateState::continuations.
std::string continuation_key(const Request& request, const Target& target,
                             const Json& request_state);

}  // namespace clawgate
