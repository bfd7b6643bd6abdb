// A rule that misspells a tool does nothing, so the operator is told once the servers have listed
// theirs.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

Task<> warn_of_unknown_tools(GateState* state);

}  // namespace clawgate
