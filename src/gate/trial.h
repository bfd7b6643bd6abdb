// Trying an action, as `check` and the console do: the decision for a new session, with no grants.
#pragma once

#include "governor/scope.h"
#include "policy/decision.h"

namespace clawgate {

bool is_scoped_task(const Policy& policy, const std::string& task);

// `scope` is that of the task, if it has one.
Decision trial_decision(const Policy& policy, const Surroundings& surroundings,
                        const Action& action, const std::string& task,
                        const std::optional<Scope>& scope);

}  // namespace clawgate
