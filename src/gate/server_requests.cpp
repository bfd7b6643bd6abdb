#include "gate/server_requests.h"

#include "gate/preview.h"

namespace clawgate {
namespace {

Request request_about(const Request& call, const std::string& server, const std::string& method,
                      const Json& params) {
  Json arguments = params;
  arguments.erase("_meta");
  return {.caller = call.caller,
          .door = call.door,
          .action = Action::tool_call(server + "_" + method, std::move(arguments)),
          .stop_waiting = call.stop_waiting,
          .on_waiting = call.on_waiting};
}

class GuardedRequester final : public McpRequester {
 public:
  GuardedRequester(GateState& state, const Request& request, std::string server)
      : state_(state),
        call_{.caller = request.caller,
              .door = request.door,
              .stop_waiting = request.stop_waiting,
              .on_waiting = request.on_waiting},
        server_(std::move(server)),
        inner_(request.requester ? request.requester : std::make_shared<McpRequester>()) {
    client = request.caller.session + "/" + inner_->client;
    capabilities = capabilities_allowed(*state.policy.get(), server_, inner_->capabilities);
    log_level = inner_->log_level;
    wants_progress = inner_->wants_progress;
    cancel = inner_->cancel;
  }

  void notify(Json notification) override { inner_->notify(std::move(notification)); }

  Task<Json> answer(std::string method, Json params) override {
    if (!inner_->capabilities.has(mcp::capability_for(method))) {
      co_return mcp::error_reply(mcp::kMethodNotFound, fmt::format("the client does not support {}",
                                                                   mcp::capability_for(method)));
    }
    const Decision decision =
        co_await check_action(state_, request_about(call_, server_, method, params));
    if (decision.blocks())
      co_return mcp::error_reply(mcp::kInvalidRequest, decision.text_for_agent());
    co_return co_await inner_->answer(std::move(method), std::move(params));
  }

 private:
  GateState& state_;
  Request call_;
  std::string server_;
  std::shared_ptr<McpRequester> inner_;
};

}  // namespace

std::shared_ptr<McpRequester> guarded_requester(GateState& state, const Request& request,
                                                const std::string& server) {
  return std::make_shared<GuardedRequester>(state, request, server);
}

Task<std::optional<Decision>> refusal_of_input_requests(GateState& state, const Request& request,
                                                        const std::string& server,
                                                        const Json& result) {
  for (const auto& [key, input] : result["inputRequests"].members()) {
    const std::string& method = input["method"].text();
    if (mcp::capability_for(method).empty())
      co_return Decision::refusal("policy_denied", "the server asked for an unknown kind of input");
    Decision decision =
        co_await check_action(state, request_about(request, server, method, input["params"]));
    if (decision.blocks()) co_return decision;
  }
  co_return std::nullopt;
}

}  // namespace clawgate
