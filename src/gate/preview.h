// PREVIEW: decide, ask a human if need be, and authorize.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

struct Preview {
  // When it asks, the approval is still pending.
  Decision decision;
  std::string digest;
  std::string approval;
  // Empty unless the action may go ahead.
  std::string authorization;
};

// For an action that the executor will perform. Without `wait`, it does not wait for a human.
Task<Preview> preview_action(GateState& state, const Request& request, bool wait);

// For an action that the agent's runtime will perform. It waits, and the decision never asks.
Task<Decision> check_action(GateState& state, const Request& request);

// The denial for a request whose client stopped waiting.
Decision still_waiting(const Preview& preview);
// The denial for a broken disk or database. It is reported to the operator.
Decision gateway_error(const std::exception& error);

}  // namespace clawgate
