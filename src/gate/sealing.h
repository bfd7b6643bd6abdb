// The gate's steps that involve the vault: handles are opened on the way out, and all that comes
// back is sealed.
#pragma once

#include "gate/judgement.h"
#include "vault/seal.h"

namespace clawgate {

// Fills in `target.opened` for the executor. A handle that may not be opened, or a sealed value
// that the agent wrote out, becomes the target's obstacle.
void examine_handles(GateState& state, const Request& request, Performer performer, Target& target);

// A decision on the opened action, made fit to store and to show.
Decision with_handles_back(Decision decision, const Target& target);

// From here on the opened values are sealed wherever they come back, in any session.
Task<> note_sending(GateState& state, const Request& request, const Target& target);

SinkCall sink_call(const Request& request, const Target& target);

// Both edit an MCP-shaped message in place and give the fields for the log. When they throw, the
// message must be withheld. The first holds up the loop, and so keeps messages in order.
Json seal_now(GateState& state, const Caller& caller, const SinkCall& call, Json& message);
Task<Json> seal_reply(GateState& state, const Request& request, const Target& target, Json& reply);

}  // namespace clawgate
