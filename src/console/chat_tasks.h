// Tasks by chat: each message from a listed person runs the policy's chat agent once, under
// `clawgate run`, and what it prints is the reply.
#pragma once

#include "approvals/channels/channels.h"
#include "gate/gate_state.h"

namespace clawgate {

class ChatTasks {
 public:
  ChatTasks(GateState& state, Channels& channels) : state_(state), channels_(channels) {}

  // Never ends.
  Task<> take_messages();

 private:
  Task<> handle(ChatMessage message, std::shared_ptr<const Policy> policy);
  Task<std::string> reply_to(const ChatMessage& message, const Policy& policy);
  Task<Result<std::string>> run_agent(const Policy& policy, const Caller& caller,
                                      const Secret& token);
  void record(const Caller& caller, const ChatMessage& message, std::string reason, Json details);

  GateState& state_;
  Channels& channels_;
  int running_ = 0;
};

}  // namespace clawgate
