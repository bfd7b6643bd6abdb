// What approvals and authorizations are bound to: SHA-256 over the canonical request (RFC 8785).
#pragma once

#include <string>

#include "policy/action.h"
#include "store/caller.h"

namespace clawgate {

// `sink` is where the action would be performed, such as "mcp:mail", or "runtime".
std::string request_digest(const Caller& caller, const std::string& sink, const Action& action);

// The same, except that only a session token's session counts. A client that reconnects gets a new
// session from its door, and its retry must still find the approval.
std::string approval_digest(const Caller& caller, const std::string& sink, const Action& action);

// The sink of an action that the agent's own runtime performs.
inline constexpr const char* kRuntimeSink = "runtime";

}  // namespace clawgate
