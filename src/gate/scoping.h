#pragma once

#include "gate/gate_state.h"

namespace clawgate {

// Await this before the caller's scope is used: the policy may have a model server type its task.
Task<> settle_task_type(GateState& state, const Caller& caller);

}  // namespace clawgate
