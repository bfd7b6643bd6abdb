// COMMIT. The only code that can make a Permit, and so the only way to a sink. It trusts nothing
// from the preview but the signed authorization, and checks everything again.
#pragma once

#include "gate/authorization.h"
#include "gate/judgement.h"

namespace clawgate {

struct Outcome {
  // When it blocks, the action was refused or failed, and there is no reply.
  Decision decision;
  // The sink's `result` or `error`, as an MCP reply.
  Json reply;
  // For the egress door, in its place: a reply that is still to be read, or an open tunnel.
  std::shared_ptr<WebReply> web;
  std::shared_ptr<HttpReader> tunnel;
};

// An authorization that never left the process is used once by construction, and needs no record.
enum class Custody { gateway, agent };

class Executor {
 public:
  explicit Executor(GateState& state) : state_(state) {}

  Task<Outcome> commit(const Request& request, std::string authorization, Custody custody);

 private:
  Task<Decision> admit(const Request& request, const Target& target,
                       const Authorization& authorization, Custody custody);
  Task<Outcome> perform(const Request& request, const Target& target, Decision decision);

  GateState& state_;
};

}  // namespace clawgate
