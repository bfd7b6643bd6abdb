// Carries a model's reply to the agent, and has the gate decide each call on the way. It reads no
// faster than the agent does.
#pragma once

#include "doors/model/conversation.h"
#include "net/http_client.h"
#include "net/http_server.h"
#include "wire/model/reply_filter.h"

namespace clawgate {

class ReplyRelay {
 public:
  ReplyRelay(Gate& gate, HttpExchange& exchange, const Conversation& conversation,
             const ModelFormat& format, HttpClient::Reply& reply);

  Task<> run();

 private:
  Task<> read_next_part();
  Task<> decide_calls();
  Task<Decision> decide(const ModelCall& call);
  Task<> judge_prose();
  // Keeps the client's connection alive for as long as the work takes.
  Task<Decision> patiently(Task<Decision> work);
  std::string take_output();
  Task<bool> send(std::string_view bytes);
  Task<> send_last(std::string bytes);

  Gate& gate_;
  HttpExchange& exchange_;
  const Conversation& conversation_;
  const ModelFormat& format_;
  HttpClient::Reply& reply_;
  std::shared_ptr<const Policy> policy_;
  ReplyFilter filter_;
  Cancel client_left_;
  Json removed_calls_ = Json::array();
  uint64_t received_ = 0;
  bool has_begun_ = false;
  Millis last_sent_ = now();
};

// An error of the gateway's own, in the form that the API's clients understand.
Task<> respond_with_model_error(HttpExchange& exchange, const ModelFormat& format, int status,
                                std::string message);

}  // namespace clawgate
