// The gate's steps for an HTTP action that the executor performs.
#pragma once

#include "gate/executor.h"

namespace clawgate {

// Why the action cannot be sent, whatever its rule says.
std::optional<Decision> web_obstacle(GateState& state, const Request& request,
                                     const Target& target);

// Whether the requests in a tunnel to this place must be decided one by one.
bool must_intercept(GateState& state, const Request& tunnel, const WebAddress& place);

// So that a large body is not first written to the disk, when nothing in it could help.
Task<std::optional<Decision>> refusal_without_body(GateState& state, const Request& request);

// The action only describes a binary or large body, so this looks into it, before the preview.
Task<std::optional<Decision>> refusal_of_upload(GateState& state, const Request& request);

Task<Outcome> perform_on_web(GateState& state, const Request& request, const Target& target,
                             const Permit& permit, Decision decision);

}  // namespace clawgate
