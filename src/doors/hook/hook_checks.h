// What a hook does with its input. Each throws Failure when it cannot.
#pragma once

#include "doors/hook/hook_door.h"
#include "policy/host_tools.h"

namespace clawgate {

inline bool reaches_the_mcp_door(const HookCall& call) {
  return normalize_call(call.action.tool, {}).origin == NormalizedCall::Origin::gateway;
}

// With no server. Opens the database only for a call that asks or has a limit.
HookVerdict check_here(const HookSettings& settings, const HookCall& call);

// Through `POST /v1/check`.
HookVerdict check_at_gateway(const HookSettings& settings, const HookCall& call);

}  // namespace clawgate
