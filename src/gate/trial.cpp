#include "gate/trial.h"

#include "base/text.h"
#include "gate/session_vouching.h"
#include "policy/assess.h"

namespace clawgate {

bool is_scoped_task(const Policy& policy, const std::string& task) {
  return policy.governor.enabled && !trim(task).empty();
}

Decision trial_decision(const Policy& policy, const Surroundings& surroundings,
                        const Action& action, const std::string& task,
                        const std::optional<Scope>& scope) {
  Decision decision = assess(policy, surroundings, action);
  if (may_concern_vouching(policy, decision, false)) {
    const VouchedCall call = VouchedCall::of(policy, action);
    decision = vouch(std::move(decision), policy, call,
                     facts_from_words(task, policy, surroundings, call, action.cwd));
  }
  return scope ? scope->tightened(decision, ScopedTool::used_by(policy, action)) : decision;
}

}  // namespace clawgate
