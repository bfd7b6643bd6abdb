#include "console/operator_api.h"

#include "base/crypto.h"
#include "base/text.h"
#include "doors/agent_port.h"

namespace clawgate {
namespace {

Result<> answer_approval(Approvals& approvals, const std::string& id, bool approve,
                         const Json& options) {
  constexpr const char* kBy = "the operator's API";
  if (!approve) return approvals.deny(id, kBy, options["note"].text());
  std::optional<GrantTerm> term;
  if (options.has("for")) {
    const auto parsed = GrantTerm::parse(options["for"].text());
    if (!parsed) return fail(parsed.error());
    term = *parsed;
  }
  const auto approved = approvals.approve(id, kBy, term);
  return approved ? Result<>() : fail(approved.error());
}

}  // namespace

OperatorApi::OperatorApi(Gate& gate)
    : state_(gate.state()), token_path_(state_.database.state_folder() + "/operator.token") {
  if (!path_exists(token_path_))
    or_throw(replace_file(token_path_, "cgo_" + random_hex(24) + "\n"));
  token_ = Secret(std::string(trim(or_throw(read_file(token_path_)))));
}

Task<> OperatorApi::handle(HttpExchange& exchange, bool on_loopback) {
  const HttpHead& request = exchange.request();
  if (std::string fault =
          foreign_source(request.headers, state_.policy.get()->allowed_origins, on_loopback);
      !fault.empty()) {
    co_return co_await respond_with_error(exchange, 403, std::move(fault));
  }
  if (token_.empty() || bearer_token(request.headers) != token_) {
    co_return co_await respond_with_error(
        exchange, 401, "send the token from operator.token, in the state folder",
        {{{"WWW-Authenticate", "Bearer realm=\"clawgate operator\""}}});
  }
  if (request.method == "GET" && request.path() == "/api/approvals") {
    Json list = Json::array();
    for (const Approval& approval : co_await offload([this] { return state_.approvals.pending(); }))
      list.push(approval.to_json());
    co_return co_await exchange.respond_json(200, list);
  }
  const auto parts = split(request.path(), '/');
  if (request.method == "POST" && request.path().starts_with("/api/approvals/") &&
      parts.size() == 5 && (parts[4] == "approve" || parts[4] == "deny")) {
    co_return co_await decide(exchange, std::string(parts[3]), parts[4] == "approve");
  }
  co_await respond_with_error(exchange, 404, "there is no such route");
}

Task<> OperatorApi::decide(HttpExchange& exchange, std::string id, bool approve) {
  auto body = co_await exchange.read_body(limits::kHttpHead);
  const auto options =
      body ? Json::parse(body->empty() ? "{}" : std::move(*body)) : fail(body.error());
  if (!options) co_return co_await respond_with_error(exchange, 400, options.error().message);
  const Result<> answered =
      co_await offload([&] { return answer_approval(state_.approvals, id, approve, *options); });
  if (!answered) co_return co_await respond_with_error(exchange, 409, answered.error().message);
  co_await exchange.respond_json(
      200, Json::object({{"id", id}, {"status", approve ? "approved" : "denied"}}));
}

}  // namespace clawgate
