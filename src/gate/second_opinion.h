// The steps between the rules and the human. They can only tighten.
#pragma once

#include "gate/gate_state.h"

namespace clawgate {

// Screens the arguments of a call at the model door, and at every door asks the classifier.
Task<Decision> with_second_opinion(GateState& state, const Request& request, Decision decision);

// What the guard model says of a reply's text. All but a plain pass is logged.
Task<Decision> check_prose(GateState& state, const Caller& caller, std::string prose);

}  // namespace clawgate
