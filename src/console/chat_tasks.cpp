#include "console/chat_tasks.h"

#include "base/text.h"
#include "console/chat_reply.h"
#include "net/captured_run.h"
#include "scan/redact.h"

namespace clawgate {
namespace {

constexpr Millis kChatPoll = 200;
constexpr int kMostTasksAtOnce = 4;
constexpr Millis kOldestTask = kHour;
constexpr size_t kLongestReply = 5 * kLongestChatText;
// More than is sent, so that the cut cannot hide a secret's start from the scan.
constexpr size_t kScannedOutput = limits::kMiB;

std::optional<std::string> why_not_a_task(const ChatMessage& message) {
  if (message.forwarded)
    return "A forwarded message is someone else's words, so nothing was started. Say what you want "
           "in your own.";
  if (trim(message.text).empty()) return "Only text can start a task.";
  if (now() - message.received > kOldestTask)
    return "This message waited for over an hour, so nothing was started. Send it again if you "
           "still want it.";
  return std::nullopt;
}

Task<> cancel_when_stopped(Identities& identities, std::string session, Cancel cancel) {
  while (!cancel.requested()) {
    if (identities.has_ended(session)) cancel.request();
    co_await sleep_for(kChatPoll);
  }
}

}  // namespace

Task<> ChatTasks::take_messages() {
  while (true) {
    co_await sleep_for(kChatPoll);
    const auto policy = state_.policy.get();
    if (!policy->chat || running_ >= kMostTasksAtOnce) continue;
    try {
      if (auto message = co_await offload([this] { return ChatMessages(state_.database).take(); }))
        spawn(handle(std::move(*message), policy));
    } catch (const Failure& failure) {
      report(failure.what());
    }
  }
}

Task<> ChatTasks::handle(ChatMessage message, std::shared_ptr<const Policy> policy) {
  std::string reply;
  ++running_;
  try {
    reply = co_await reply_to(message, *policy);
  } catch (const std::exception& error) {
    report(fmt::format("a task from {} failed: {}", message.channel, error.what()));
    reply = "The task failed in the gateway; its output says why.";
  }
  --running_;
  if (const auto channel = channels_.find(message.channel))
    co_await channel->say(message.chat, reply);
}

Task<std::string> ChatTasks::reply_to(const ChatMessage& message, const Policy& policy) {
  if (auto refusal = why_not_a_task(message)) co_return std::move(*refusal);
  const std::string task = redacted(message.text, detect(message.text, {Detector::injection}));
  Secret token;
  const Caller caller = co_await offload([&] {
    token = or_throw(state_.identities.new_session(policy.chat->name, task, std::nullopt));
    Caller started = state_.identities.authenticate(token).value();
    ChatMessages(state_.database).note_session(message, started.session);
    record(started, message, message.sender + " gave a task", Json::object({{"task", task}}));
    return started;
  });
  const Result<std::string> output = co_await run_agent(policy, caller, token);
  co_return co_await offload([&] {
    ChatReply reply{output ? "" : output.error().message};
    if (output) {
      SessionVault vault(state_.vault, caller, now());
      reply = chat_reply(*output, policy, vault);
    }
    state_.identities.end_session(caller.session);
    record(caller, message, output ? "the reply went to " + message.sender : reply.text,
           Json::object({{"opened", Json::strings(reply.opened_handles)}}));
    if (reply.text.empty()) return std::string("Done. The agent said nothing.");
    if (reply.text.size() <= kLongestReply) return reply.text;
    return std::string(prefix_of(reply.text, kLongestReply)) + "\n[The rest was cut.]";
  });
}

// The task goes in on standard input, where it can be neither an option nor shell code.
Task<Result<std::string>> ChatTasks::run_agent(const Policy& policy, const Caller& caller,
                                               const Secret& token) {
  const ChatAgent& agent = *policy.chat;
  const std::string source = policy.files.empty()
                                 ? policy.source
                                 : normal_path(with_home_expanded(policy.source), current_folder());
  std::vector<std::string> words{
      program_path(), "run",  "--quiet", "--state", state_.database.state_folder(),
      "--policy",     source, "--"};
  words.insert(words.end(), agent.command_line.begin(), agent.command_line.end());
  std::vector<std::string> variables = whole_environment();
  std::erase_if(variables,
                [](const std::string& one) { return one.starts_with("CLAWGATE_TOKEN="); });
  variables.push_back("CLAWGATE_TOKEN=" + token.expose());
  ChildProcess child = or_throw(ChildProcess::start(words, variables, agent.cwd));

  const Cancel cancel;
  const Timer deadline(agent.timeout, [&] { cancel.request(); });
  spawn(cancel_when_stopped(state_.identities, caller.session, cancel));
  CapturedRun run =
      co_await run_captured(std::move(child), caller.task + "\n", kScannedOutput, cancel);
  const bool was_cancelled = cancel.requested();
  cancel.request();
  if (was_cancelled) {
    co_return state_.identities.has_ended(caller.session)
        ? fail("The task was stopped.")
        : fail("The task was stopped after {}, its time limit.", duration_text(agent.timeout));
  }
  if (run.succeeded()) co_return std::move(run.output);
  report(fmt::format(
      "the chat agent failed: {}: {}", run.ending,
      redacted(run.errors, detect(run.errors, kCredentials, *policy.credential_index))));
  co_return fail("The agent failed: {}. The gateway's output has more.", run.ending);
}

void ChatTasks::record(const Caller& caller, const ChatMessage& message, std::string reason,
                       Json details) {
  AuditEntry entry = AuditEntry::notice("chat", std::move(reason));
  entry.agent = caller.agent;
  entry.session = caller.session;
  entry.door = message.channel;
  entry.details = std::move(details);
  state_.log.append(entry);
}

}  // namespace clawgate
