// The decision. decide() is pure: it does no I/O and reads no clock.
#pragma once

#include "policy/facts.h"

namespace clawgate {

Decision decide(const Policy& policy, const Facts& facts, const Action& action);

// Whether a tool is worth offering: false when it would be denied whatever its arguments.
// `shape` is "" for a tool that takes free text.
bool may_be_called(const Policy& policy, const std::string& tool, const ToolOrigin& origin,
                   const Json& shape = {});

}  // namespace clawgate
