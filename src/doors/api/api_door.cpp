#include "doors/api/api_door.h"

#include "doors/agent_port.h"

namespace clawgate {
namespace {

struct ApiAnswer {
  int status;
  Json body;
};

ApiAnswer answer_with(Decision decision) {
  if (!decision.blocks()) {
    // In observe mode the agent must go ahead, whatever the log says would have happened.
    decision.tier = Tier::allow;
    return {200, decision.json_for_agent()};
  }
  const bool upstream_failed = decision.code == "server_unavailable" ||
                               decision.code == "outcome_unknown" ||
                               decision.code == "result_withheld";
  return {decision.code == "approval_expired" ? 408
          : upstream_failed                   ? 502
                                              : 403,
          decision.json_for_agent()};
}

ApiAnswer answer_with(Outcome outcome) {
  if (outcome.decision.blocks()) return answer_with(std::move(outcome.decision));
  return {outcome.reply.has("error") ? 502 : 200, std::move(outcome.reply)};
}

ApiAnswer answer_with(Preview preview) {
  if (preview.decision.asks()) {
    Json body = preview.decision.json_for_agent();
    return {202, body.set("approval", preview.approval).set("digest", preview.digest)};
  }
  ApiAnswer answer = answer_with(std::move(preview.decision));
  if (answer.status == 200)
    answer.body.set("digest", preview.digest).set("authorization", preview.authorization);
  return answer;
}

Task<ApiAnswer> answer_request(Gate& gate, std::string_view route, Request& request,
                               const Json& body) {
  if (route == "/v1/check") co_return answer_with(co_await gate.check(request));
  if (route == "/v1/preview") co_return answer_with(co_await gate.preview(request));
  if (route == "/v1/commit")
    co_return answer_with(co_await gate.commit(request, body["authorization"].text()));
  co_return answer_with(co_await gate.call(request));
}

}  // namespace

Task<> serve_api(Gate& gate, HttpExchange& exchange, Caller caller) {
  const std::string_view route = exchange.request().path();
  if (route != "/v1/check" && route != "/v1/call" && route != "/v1/preview" &&
      route != "/v1/commit") {
    co_return co_await respond_with_error(exchange, 404, "there is no such route");
  }
  if (exchange.request().method != "POST")
    co_return co_await respond_with_error(exchange, 405, "use POST", {{{"Allow", "POST"}}});
  auto text = co_await exchange.read_body(limits::kAgentMessage);
  if (!text)
    co_return co_await respond_with_error(
        exchange, text.error().message == kBodyTooLarge ? 413 : 400, text.error().message);
  const auto body = Json::parse(std::move(*text));
  auto action = !body ? fail(body.error())
                      : Action::from_json(route == "/v1/commit" ? (*body)["action"] : *body);
  if (!action) co_return co_await respond_with_error(exchange, 400, action.error().message);

  // A hook names its host's session, so that grants for "this session" mean the same at every door.
  const std::string session_key = (*body)["session"].text();
  Request request{.caller = co_await gate.join_session(std::move(caller), session_key),
                  .door = "api",
                  .action = std::move(*action),
                  .stop_waiting = exchange.client_left()};
  const ApiAnswer answer = co_await answer_request(gate, route, request, *body);
  co_await exchange.respond_json(answer.status, answer.body);
}

}  // namespace clawgate
