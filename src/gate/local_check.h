// The gate's steps for a hook with no server: one process, one call, and the runtime performs it.
#pragma once

#include <string>
#include <string_view>

#include "base/clock.h"
#include "policy/action.h"
#include "policy/decision.h"

namespace clawgate {

struct LocalRequest {
  const std::string& policy_source;
  const std::string& state_folder;
  std::string_view host;
  // The host's own id for the conversation; may be empty.
  const std::string& session;
  const Action& action;
  // False when a later door will ask about the call and count it. Here it can then only be denied.
  bool is_last_door = true;
  // Whether a decision that asks may be left to the host's own question.
  bool host_can_ask = false;
  // How long a human has to answer otherwise.
  Millis wait = 0;
};

struct LocalAnswer {
  Decision decision;
  // An enforced policy allows the call, as opposed to merely not stopping it.
  bool is_cleared = false;
};

// Decides and logs. Opens the database only when a step needs it. Throws Failure when it cannot.
LocalAnswer check_locally(const LocalRequest& request);

}  // namespace clawgate
