#include "base/text.h"
#include "doors/hook/hook_checks.h"
#include "gate/local_check.h"

namespace clawgate {

HookVerdict check_here(const HookSettings& settings, const HookCall& call) {
  const bool is_last_door = !reaches_the_mcp_door(call);
  const auto [decision, is_cleared] = check_locally({.policy_source = settings.policy_source,
                                                     .state_folder = settings.state_folder,
                                                     .host = name_of(settings.host),
                                                     .session = call.session,
                                                     .action = call.action,
                                                     .is_last_door = is_last_door,
                                                     .host_can_ask = call.host_can_ask,
                                                     .wait = settings.wait});
  using enum HookVerdict::Kind;
  if (decision.blocks()) return {block, decision.text_for_agent()};
  if (decision.asks() && is_last_door) return {ask, "Clawgate: " + visible(decision.reason)};
  return {is_cleared ? approve : pass, "Clawgate allows it"};
}

}  // namespace clawgate
