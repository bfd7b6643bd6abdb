#include "gate/scoping.h"

#include "judges/task_types.h"

namespace clawgate {

Task<> settle_task_type(GateState& state, const Caller& caller) {
  const auto policy = state.policy.get();
  if (!policy->governor.enabled || !policy->models.task_type) co_return;
  const std::vector<TaskPart> parts = state.scopes.parts_of(*policy, caller);
  // A server that fails is not asked again on every call.
  const std::string key = fmt::format("typed {} {}", caller.session, parts.size());
  if (!state.told_once.take(key)) co_await ask_for_task_types(*policy, state.scopes, parts);
  state.told_once.add(key);
}

}  // namespace clawgate
