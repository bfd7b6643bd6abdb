// One action on its way through the gate to a server, and all that passes between the client and
// the server meanwhile. This is where the eras are translated: a legacy server's own requests
// become `input_required` results for a modern client, and the other way round.
#pragma once

#include "doors/mcp/client.h"
#include "gate/gate.h"

namespace clawgate {

class ForwardedCall;

// Calls that wait for a modern client to come back with answers, by the `requestState` it was
// given.
using ParkedCalls = std::map<std::string, std::weak_ptr<ForwardedCall>>;

class ForwardedCall final : public McpRequester,
                            public std::enable_shared_from_this<ForwardedCall> {
 public:
  // Starts the call, or goes on with the parked one that the request answers. Gives the reply.
  static Task<Json> forward(Gate& gate, ParkedCalls& parked, const ClientRequest& request,
                            Action action);

  ForwardedCall(ParkedCalls& parked, const ClientRequest& request, Action action);
  ~ForwardedCall() override;

  void notify(Json notification) override;
  Task<Json> answer(std::string method, Json params) override;

 private:
  struct Question {
    Json request;
    std::optional<Json> reply;
  };

  Task<> run(std::shared_ptr<ForwardedCall> self, Gate& gate, Caller caller);
  Task<Json> call_through(Gate& gate, Request& request);
  Task<Json> reply_for(const ClientRequest& request);
  Json input_required();
  Task<Json> ask_legacy_client(std::string method, Json params);
  void report_waiting(const std::string& approval);

  ParkedCalls& parked_;
  Action action_;
  std::string session_;
  mcp::Era era_;
  bool is_tool_call_;
  Cancel stop_waiting_;
  // The client's request that is open now; null while the call is parked.
  const ClientRequest* open_request_ = nullptr;
  std::string state_token_;
  std::map<std::string, Question> questions_;
  size_t questions_asked_ = 0;
  std::optional<Json> reply_;
  // Progress must only rise, so the server's is shifted past what the wait for a human used.
  double progress_shift_ = 0;
  double last_progress_ = 0;
  Signal changed_;
};

}  // namespace clawgate
