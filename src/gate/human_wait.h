// The step that asks a human and waits for the answer.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

struct HumanAnswer {
  // `allow` once the approval has been used up for this request, and `prompt` while it is pending.
  Decision decision;
  std::string approval;
};

// Logs the prompting decision. Without `wait` it returns at once, and a later call collects.
Task<HumanAnswer> ask_human(GateState& state, const Request& request, const std::string& sink,
                            const Decision& decision, bool wait);

}  // namespace clawgate
