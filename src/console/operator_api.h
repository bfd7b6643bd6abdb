// The operator's port. Its token is in the state folder, and no agent's token opens it.
#pragma once

#include "gate/gate.h"
#include "net/http_server.h"

namespace clawgate {

class OperatorApi {
 public:
  // Makes the token if there is none.
  explicit OperatorApi(Gate& gate);

  Task<> handle(HttpExchange& exchange, bool on_loopback);
  const std::string& token_path() const { return token_path_; }

 private:
  Task<> decide(HttpExchange& exchange, std::string id, bool approve);

  GateState& state_;
  std::string token_path_;
  Secret token_;
};

}  // namespace clawgate
