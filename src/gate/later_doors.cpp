#include "gate/later_doors.h"

#include "approvals/receipts.h"

namespace clawgate {
namespace {

bool is_served_here(GateState& state, const Request& request, const NormalizedCall& call) {
  const std::string& tool = call.own_name.empty() ? call.name : call.own_name;
  return state.servers.known_route(tool, request.era).upstream != nullptr;
}

// A bare name proves nothing: the agent may have a tool of its own by that name.
bool will_meet_mcp_door(GateState& state, const Request& request) {
  const NormalizedCall call = normalize_call(request.action.tool, request.action.arguments);
  return call.origin == NormalizedCall::Origin::gateway && is_served_here(state, request, call);
}

}  // namespace

Task<std::string> spare_question(GateState& state, const Request& request, Decision& decision) {
  if (request.door != kModelDoor) {
    co_return co_await offload([&] {
      return Receipts(state.database).redeem(request.caller, request.action, decision).value_or("");
    });
  }
  if (will_meet_mcp_door(state, request)) {
    decision.tier = Tier::allow;
    decision.reason += ", which the MCP door will ask for";
  }
  co_return "";
}

Task<> hand_on(GateState& state, const Request& request, Preview& preview) {
  Decision& decision = preview.decision;
  if (!decision.limits.empty() &&
      is_served_here(state, request,
                     normalize_call(request.action.tool, request.action.arguments))) {
    decision.limits.clear();
  }
  if (decision.tier != Tier::allow || preview.approval.empty()) co_return;
  co_await offload(
      [&] { Receipts(state.database).leave(request.caller, request.action, preview.approval); });
}

}  // namespace clawgate
