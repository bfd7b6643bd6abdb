// A program of the user's own. It is given the card as JSON, and may print an answer.
#include <algorithm>

#include "approvals/channels/channel.h"
#include "base/text.h"
#include "net/captured_run.h"

namespace clawgate {
namespace {

class UserCommand final : public ApprovalChannel {
 public:
  using ApprovalChannel::ApprovalChannel;

  std::vector<std::string> recipients() const override { return {"command"}; }

  Task<Delivery<std::string>> ask(const std::string& /*recipient*/, const Card& card,
                                  const std::vector<Button>& buttons) override {
    std::vector<std::string> words;
    words.reserve(entry_.command_line.size());
    for (const Secret& word : entry_.command_line) words.push_back(word.expose());
    auto child = ChildProcess::start(words, whole_environment(), entry_.folder);
    if (!child) co_return channel_fault(child.error().message);
    Json input = card.to_json();
    input.set("action", entry_.show_sealed ? card.approval.real_action : card.approval.action);
    input.set("title", card.title()).set("text", card.text());
    spawn(await_answer(events_.shared_from_this(), std::move(*child), input.line() + "\n",
                       card.approval, buttons));
    co_return card.approval.id;
  }

  // Any replica may be told this, so the one that runs the program watches for itself.
  Task<Delivery<>> conclude(const std::string& /*recipient*/, const std::string& /*reference*/,
                            const Card& /*card*/, const std::string& /*outcome*/) override {
    co_return Delivery<>();
  }

  Task<Delivery<>> listen() override {
    events_.connected();
    co_await sleep_unless(stop_, kForever);
    co_return Delivery<>();
  }

 private:
  static Task<> cancel_once_settled(std::shared_ptr<ChannelEvents> events, std::string approval,
                                    Cancel cancel) {
    constexpr Millis kSettledPoll = 250;
    while (!cancel.requested() && co_await events->still_waits(approval))
      co_await sleep_unless(cancel, kSettledPoll);
    cancel.request();
  }

  Task<> await_answer(std::shared_ptr<ChannelEvents> events, ChildProcess child, std::string input,
                      Approval approval, std::vector<Button> buttons) {
    const Cancel cancel;
    spawn(cancel_once_settled(events, approval.id, cancel));
    const Timer expiry(std::max<Millis>(approval.expires - now(), 0), [&] { cancel.request(); });
    const CapturedRun run =
        co_await run_captured(std::move(child), std::move(input), limits::kHttpHead, cancel);
    if (cancel.requested()) co_return;
    cancel.request();
    if (!run.succeeded()) co_return co_await events->undelivered(approval.id, run.ending);

    const std::string_view line = trim(split(trim(run.output), '\n').back());
    const std::string word = lowercase(line.substr(0, line.find(' ')));
    const bool approves = equal_ignoring_case(line, "approve");
    if (!approves && word != "deny") co_return;
    const auto button = std::ranges::find(buttons, approves ? "once" : "deny", &Button::choice);
    co_await events->pressed(button->token, entry_.setting("approver"),
                             std::string(trim(line.substr(word.size()))));
  }
};

}  // namespace

std::unique_ptr<ApprovalChannel> command_channel(const ApprovalChannel::Context& context) {
  return std::make_unique<UserCommand>(context);
}

}  // namespace clawgate
