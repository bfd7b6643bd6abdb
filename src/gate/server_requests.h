// What a server asks of the client during a call (sampling, elicitation, roots) is an action too,
// named like `mail_sampling/createMessage`.
#pragma once

#include "gate/judgement.h"

namespace clawgate {

// Stands between the server and the request's own requester, and lets pass, sealed, what the policy
// allows.
std::shared_ptr<McpRequester> guarded_requester(GateState& state, const Request& request,
                                                const Target& target);

// The first denial among the requests of an `input_required` result.
Task<std::optional<Decision>> refusal_of_input_requests(GateState& state, const Request& request,
                                                        const std::string& server,
                                                        const Json& result);

}  // namespace clawgate
