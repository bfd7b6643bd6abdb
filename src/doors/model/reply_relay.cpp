#include "doors/model/reply_relay.h"

#include "base/text.h"
#include "gate/history.h"
#include "gate/second_opinion.h"
#include "net/content_coding.h"

namespace clawgate {
namespace {

constexpr Millis kKeepAliveWhileDeciding = kSecond;
// Longer, so that a reply with nothing to remove almost always keeps its bytes.
constexpr Millis kKeepAliveWhileHolding = 10 * kSecond;
constexpr size_t kLongestNameInNotice = 64;

ReplyFilter::Prose prose_handling(const Policy& policy) {
  if (!policy.models.text) return ReplyFilter::Prose::ignore;
  return policy.models.text->observe || policy.observe ? ReplyFilter::Prose::keep
                                                       : ReplyFilter::Prose::hold;
}

std::string notice_for(const ModelCall& call, const Decision& denial) {
  if (call.name.empty()) return denial.text_for_agent();
  return fmt::format("[{}] {}", visible(prefix_of(call.name, kLongestNameInNotice)),
                     denial.text_for_agent());
}

Task<> decide_into(Task<Decision> work, std::optional<Decision>* decision, Signal* decided) {
  try {
    *decision = co_await work;
  } catch (const std::exception& error) {
    *decision = gateway_error(error);
  }
  decided->notify();
}

}  // namespace

Task<> respond_with_model_error(HttpExchange& exchange, const ModelFormat& format, int status,
                                std::string message) {
  return exchange.respond_json(status,
                               format.error_body(status, "Clawgate: " + std::move(message)));
}

ReplyRelay::ReplyRelay(Gate& gate, HttpExchange& exchange, const Conversation& conversation,
                       const ModelFormat& format, HttpClient::Reply& reply)
    : gate_(gate),
      exchange_(exchange),
      conversation_(conversation),
      format_(format),
      reply_(reply),
      policy_(gate.state().policy.get()),
      filter_(format, prose_handling(*policy_)),
      client_left_(exchange.client_left()) {}

Task<> ReplyRelay::run() {
  while (true) {
    co_await read_next_part();
    if (client_left_.requested()) co_return;
    co_await decide_calls();
    if (filter_.is_finished()) break;
    std::string output = take_output();
    if (output.empty() && filter_.is_holding() && now() - last_sent_ >= kKeepAliveWhileHolding) {
      output = filter_.keep_alive();
    }
    if (!output.empty() && !co_await send(output)) co_return;
  }
  if (client_left_.requested()) co_return;
  if (!filter_.problem().empty()) {
    gate_.state().record_notice("model_error", conversation_.caller, kModelDoor, filter_.problem());
  }
  if (!trim(filter_.prose()).empty()) co_await judge_prose();
  co_await conversation_.remember_reply(gate_.state(), filter_.reply_id(), removed_calls_);
  co_await send_last(take_output());
}

Task<> ReplyRelay::read_next_part() {
  // A server that compresses though it was asked not to is read whole.
  const std::string coding(reply_.head.headers["Content-Encoding"]);
  const bool is_coded = !coding.empty() && coding != "identity";
  auto part = co_await (is_coded ? reply_.read_all(limits::kServerMessage) : reply_.read_part());
  if (part && is_coded) {
    part = decoded_body(coding, std::move(*part), limits::kServerMessage);
    reply_.head.headers.erase("Content-Encoding");
  }
  if (!part)
    co_return filter_.abort("the model's server broke off its reply: " + part.error().message);
  received_ += part->size();
  filter_.feed(*part);
  if (is_coded || part->empty() || received_ == reply_.head.content_length) filter_.finish();
}

Task<> ReplyRelay::decide_calls() {
  while (const ModelCall* call = filter_.next_call()) {
    const Decision decision = co_await patiently(decide(*call));
    if (!decision.blocks()) {
      filter_.settle(std::nullopt);
      continue;
    }
    std::string notice = notice_for(*call, decision);
    if (!call->id.empty()) removed_calls_.push(removed_call(*call, notice));
    filter_.settle(std::move(notice));
  }
}

Task<Decision> ReplyRelay::decide(const ModelCall& call) {
  Request request{.caller = conversation_.caller,
                  .door = kModelDoor,
                  .action = Action::tool_call(call.name, call.arguments),
                  .stop_waiting = client_left_};
  request.action.cwd = conversation_.cwd;
  if (call.flaw.empty()) co_return co_await gate_.check(request);
  Decision denial = Decision::refusal("bad_action", "the call cannot be read: " + call.flaw);
  denial.agent_reason = denial.reason;
  denial.enforced = !policy_->observe;
  gate_.state().record("decision", request, denial);
  co_return denial;
}

Task<> ReplyRelay::judge_prose() {
  const Decision decision =
      co_await patiently(check_prose(gate_.state(), conversation_.caller, filter_.prose()));
  if (!decision.blocks()) co_return;
  filter_.withhold(decision.code == "classifier_blocked"
                       ? "Clawgate withheld this text: a guard model judged it unsafe."
                       : "Clawgate withheld this text: its guard model could not check it.");
}

Task<Decision> ReplyRelay::patiently(Task<Decision> work) {
  std::optional<Decision> decision;
  Signal decided;
  spawn(decide_into(std::move(work), &decision, &decided));
  // Text before a call need not wait for it, unless a guard has yet to read the text.
  if (!decision && filter_.is_stream() && prose_handling(*policy_) != ReplyFilter::Prose::hold) {
    co_await send(take_output());
  }
  while (!decision) {
    if (!co_await decided.wait(kKeepAliveWhileDeciding)) co_await send(filter_.keep_alive());
  }
  co_return std::move(*decision);
}

std::string ReplyRelay::take_output() {
  return without_held_credentials(*policy_, filter_.take_output());
}

Task<bool> ReplyRelay::send(std::string_view bytes) {
  last_sent_ = now();
  if (!std::exchange(has_begun_, true) &&
      !co_await exchange_.begin(reply_.head.status, reply_.head.headers)) {
    co_return false;
  }
  co_return co_await exchange_.write(bytes);
}

Task<> ReplyRelay::send_last(std::string bytes) {
  const bool has_failed_whole = !filter_.problem().empty() && !filter_.is_stream();
  if (has_begun_) {
    if (!has_failed_whole && co_await send(bytes)) co_await exchange_.finish();
  } else if (has_failed_whole) {
    co_await respond_with_model_error(exchange_, format_, 502, filter_.problem());
  } else {
    co_await exchange_.respond(reply_.head.status, std::move(reply_.head.headers),
                               std::move(bytes));
  }
}

}  // namespace clawgate
