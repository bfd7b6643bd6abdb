// What a caller is told exists. What could never be called is left out.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

// From the servers' last lists, under the names that agents use.
Json::Array offered_items(GateState& state, const Caller& caller, mcp::Era era,
                          mcp::ListIndex list);

std::string offered_instructions(GateState& state, const Caller& caller, mcp::Era era);

}  // namespace clawgate
