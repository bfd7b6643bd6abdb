// The one path for every action, as the doors see it. No method throws for a broken disk or
// database: that comes out as a denial.
#pragma once

#include "gate/executor.h"
#include "gate/preview.h"
#include "gate/upkeep.h"

namespace clawgate {

class Gate {
 public:
  // Throws Failure when the policy, the database or the log cannot be used.
  Gate(const std::string& state_folder, const std::string& policy_source);

  // Starts the servers, and follows changes to the policy from then on.
  void start();
  Task<> stop();
  // "ready", or a word for why not.
  Task<std::string> readiness();

  // The runtime will perform the action. Waits for a human if need be.
  Task<Decision> check(const Request& request);
  // Preview, the wait for a human, and commit.
  Task<Outcome> call(const Request& request);
  // The two halves apart. The preview does not wait; sending it again collects an approval.
  Task<Preview> preview(const Request& request);
  Task<Outcome> commit(const Request& request, std::string authorization);

  // Puts the caller into the session that its door knows as `key`, or with none the current one.
  Task<Caller> join_session(Caller caller, std::string key);

  GateState& state() { return state_; }

 private:
  Task<> follow_changes();
  Task<> count_tool_use();
  void apply_policy();

  GateState state_;
  Upkeep upkeep_{state_};
  bool stopped_ = false;
};

}  // namespace clawgate
