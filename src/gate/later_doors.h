// A call that passes the model door may meet a hook or the MCP door next. It asks the human once,
// and the MCP door alone counts its own tools against their limits.
#pragma once

#include "gate/preview.h"

namespace clawgate {

// Makes a prompting decision `allow` if another door will ask, or has asked. Gives the approval
// that was used, if any.
Task<std::string> spare_question(GateState& state, const Request& request, Decision& decision);

// After the model door's decision: leaves what later doors need.
Task<> hand_on(GateState& state, const Request& request, Preview& preview);

}  // namespace clawgate
