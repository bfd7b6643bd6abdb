#include "gate/vouching.h"

#include "approvals/request_digest.h"
#include "base/text.h"
#include "gate/session_vouching.h"
#include "net/content_coding.h"
#include "vouch/results.h"

namespace clawgate {
namespace {

constexpr size_t kLongestHeldReply = 64 * limits::kKiB;

bool has_text_body(const HttpHead& head) {
  const std::string type = lowercase(head.headers["Content-Type"]);
  const bool is_text = type.starts_with("text/") || type.contains("json") || type.contains("yaml");
  return (head.status == 200 || head.status == 201) && is_text && !type.contains("stream");
}

VouchedCall vouched_call(const Policy& policy, const Request& request, const Target& target) {
  const auto& opened = target.opened;
  return VouchedCall::of(policy, request.action, target.route.origin,
                         opened ? OpenedHandles{&opened->values, opened->bound} : OpenedHandles());
}

// What comes back is compared with what was really sent.
VouchedCall sent_call(const Policy& policy, const Request& request, const Target& target) {
  VouchedCall call = vouched_call(policy, request, target);
  if (target.opened)
    call.arguments = VouchedCall::of(policy, target.opened->action, target.route.origin).arguments;
  return call;
}

SessionVouching vouching_for(GateState& state, const Policy& policy, const Caller& caller) {
  return {state.database, state.vault.store().key(), policy, caller};
}

// An error's text is not what the tool's trusted fields were meant for.
std::vector<Json> parts_of_result(const Json& result) {
  std::vector<Json> parts;
  if (result["isError"].is_true()) return parts;
  for (const char* key : {"structuredContent", "body"}) {
    if (result.has(key)) parts.push_back(result[key]);
  }
  for (const char* key : {"content", "contents"}) {
    for (const Json& block : result[key].items()) {
      const Json& text = block.has("resource") ? block["resource"]["text"] : block["text"];
      if (text.is_string()) parts.push_back(text);
    }
  }
  return parts;
}

}  // namespace

Decision with_vouching(GateState& state, const Request& request, const Target& target,
                       Decision decision) {
  const auto policy = state.policy.get();
  if (!may_concern_vouching(*policy, decision, target.opened.has_value())) return decision;
  return vouching_for(state, *policy, request.caller)
      .decide(std::move(decision), vouched_call(*policy, request, target), state.surroundings,
              request.action.cwd, target.sink == kRuntimeSink);
}

Task<> note_approval(GateState& state, const Request& request, const Target& target) {
  const auto policy = state.policy.get();
  if (!uses_vouching(*policy)) co_return;
  co_await offload([&] {
    vouching_for(state, *policy, request.caller)
        .note_approval(vouched_call(*policy, request, target));
  });
}

Task<> note_write(GateState& state, const Request& request, const Target& target,
                  bool was_vouched) {
  const auto policy = state.policy.get();
  if (!uses_vouching(*policy)) co_return;
  const VouchedCall call = sent_call(*policy, request, target);
  // The executor compares a read's result with its arguments; a relayed result comes without them.
  const bool may_echo = target.sink == kRuntimeSink && has_trusted_fields(*policy, call.name);
  if (call.is_opaque || (call.reads && !may_echo)) co_return;
  co_await offload(
      [&] { vouching_for(state, *policy, request.caller).note_write(call, was_vouched); });
}

Task<> note_reply(GateState& state, const Request& request, const Target& target,
                  const Json& reply) {
  const auto policy = state.policy.get();
  if (!uses_vouching(*policy)) co_return;
  co_await offload([&] {
    try {
      vouching_for(state, *policy, request.caller)
          .note_result(sent_call(*policy, request, target), parts_of_result(reply["result"]), "",
                       false);
    } catch (const Failure& failure) {
      // A result that is not remembered vouches for nothing, so it is safe to pass on.
      report(failure.what());
    }
  });
}

Task<> note_web_reply(GateState& state, const Request& request, const Target& target,
                      WebReply& reply, bool streams) {
  const auto policy = state.policy.get();
  if (!uses_vouching(*policy) || request.action.method == "HEAD" || !has_text_body(reply.head()))
    co_return;
  const bool is_short = reply.head().content_length.value_or(SIZE_MAX) <= kLongestHeldReply;
  if (streams && !is_short &&
      !has_trusted_fields(*policy, vouched_call(*policy, request, target).name))
    co_return;
  std::string body = or_throw(co_await reply.read_all(limits::kServerMessage));
  HttpHeaders headers = reply.head().headers;
  const auto text = decoded_body(headers["Content-Encoding"], body, limits::kServerMessage);
  reply.replace(std::move(headers), std::move(body));
  if (!text) co_return;
  const Json message = Json::object({{"result", Json::object({{"body", *text}})}});
  co_await note_reply(state, request, target, message);
}

Task<> note_results(GateState& state, const Caller& caller, std::vector<SeenResult> results) {
  const auto policy = state.policy.get();
  if (results.empty() || !uses_vouching(*policy)) co_return;
  co_await offload([&] {
    SessionVouching vouching = vouching_for(state, *policy, caller);
    for (const SeenResult& result : results) {
      const std::vector<Json> parts(result.texts.begin(), result.texts.end());
      vouching.note_result(VouchedCall::of(*policy, result.call), parts, result.id, result.relayed);
    }
  });
}

}  // namespace clawgate
