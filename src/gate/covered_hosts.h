// A command that a human has approved, such as `git push`, is not asked about again at the proxy.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

// For a short time, the session need not ask for the hosts that the request's commands name.
Task<> cover_named_hosts(GateState& state, const Request& request);

// The decision, made `allow` if it prompts for a covered host.
Decision lifted_if_covered(GateState& state, const Request& request, Decision decision);

}  // namespace clawgate
