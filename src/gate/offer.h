// What a caller is told exists. What could never be called is left out.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

// From the servers' last lists, under the names that agents use.
Json::Array offered_items(GateState& state, const Caller& caller, mcp::Era era,
                          mcp::ListIndex list);

// Notes in the store which of the servers' tools are among `offered`, and which are not.
Task<> record_listed_tools(GateState& state, const Caller& caller, mcp::Era era,
                           const Json::Array& offered);

std::string offered_instructions(GateState& state, const Caller& caller, mcp::Era era);

}  // namespace clawgate
