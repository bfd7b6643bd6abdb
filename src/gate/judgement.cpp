#include "gate/judgement.h"

#include "approvals/request_digest.h"
#include "gate/covered_hosts.h"
#include "gate/scoping.h"
#include "gate/sealing.h"
#include "gate/vouching.h"
#include "gate/web_requests.h"
#include "policy/assess.h"

namespace clawgate {
namespace {

std::optional<Decision> obstacle_on(const McpRoute& route, const std::string& tool,
                                    Performer performer) {
  if (route.is_held)
    return Decision::refusal("tool_changed",
                             fmt::format("the definition of {} has changed and is held", tool));
  if (performer == Performer::runtime) return std::nullopt;
  if (!route.upstream)
    return Decision::refusal("no_sink", fmt::format("no server offers the tool {}", tool));
  if (route.upstream->is_ready()) return std::nullopt;
  const std::string what = fmt::format("the server {} is not available", route.origin.server);
  Decision refusal =
      Decision::refusal("server_unavailable", what + ": " + route.upstream->problem());
  refusal.agent_reason = what;
  return refusal;
}

}  // namespace

Task<Target> find_target(GateState& state, const Request& request, Performer performer) {
  co_await settle_task_type(state, request.caller);
  Target target{.sink = kRuntimeSink};
  if (request.action.kind == Action::Kind::tool) {
    target.route = co_await state.servers.route(request.action.tool, request.era);
    target.obstacle = obstacle_on(target.route, request.action.tool, performer);
    if (performer == Performer::executor) target.sink = "mcp:" + target.route.origin.server;
  }
  examine_handles(state, request, performer, target);
  if (request.action.kind == Action::Kind::http && performer == Performer::executor) {
    target.sink = "web";
    if (auto obstacle = web_obstacle(state, request, target);
        obstacle && !(target.obstacle && target.obstacle->blocks()))
      target.obstacle = std::move(obstacle);
  }
  co_return target;
}

Decision judge(GateState& state, const Request& request, const Target& target) {
  if (state.identities.has_ended(request.caller.session))
    return Decision::refusal("session_ended", "the session has been ended");
  Decision decision =
      assess(*state.policy.get(), state.surroundings, request.action, target.route.origin,
             target.opened ? &target.opened->action : nullptr, request.caller.agent);
  // A condition that an unopened handle fails would hide the real fault.
  if (target.obstacle && (!decision.blocks() || decision.code == "condition_failed"))
    return *target.obstacle;
  decision = with_vouching(state, request, target, std::move(decision));
  decision = state.scopes.tightened(state.policy.get(), request.caller, request.action,
                                    target.route.origin, std::move(decision));
  decision = with_handles_back(std::move(decision), target);
  decision = lifted_if_covered(state, request, std::move(decision));
  return Grants(state.database).lift(request.caller, std::move(decision), request.action.arguments);
}

std::string continuation_key(const Request& request, const Target& target,
                             const Json& request_state) {
  Action first_call = request.action;
  first_call.answers = request_state;
  return request_digest(request.caller, target.sink, first_call);
}

}  // namespace clawgate
