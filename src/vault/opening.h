// Resolution: putting the real values back into an action, where the policy lets them go.
#pragma once

#include <expected>
#include <map>
#include <set>

#include "policy/action.h"
#include "policy/policy.h"
#include "vault/vault.h"

namespace clawgate {

struct OpenedAction {
  // All that a sink could give back.
  std::vector<Secret> sent_values() const;

  // It holds sealed values: judge it and send it, but never log it or show it to the agent.
  Action action;
  // By handle.
  std::map<std::string, Secret> values;
  // The words that short values became a part of.
  std::vector<Secret> joined_words;
  // The handles whose destinations a rule's `to` has listed, or that go back into their file.
  std::set<std::string> bound;
};

// The text with the handle in place of each opened value.
std::string with_handles_back(std::string_view text, const OpenedAction& opened);

// Whether the action holds anything that was meant as a handle.
bool mentions_handle(const Action& action);

// Resolves every handle, or refuses the action for one that is forged, foreign, expired, revoked or
// not allowed where it stands. The tool's `input_schema` says where a number or an object is
// wanted.
std::expected<OpenedAction, Decision> open_handles(const Action& action, const Json& input_schema,
                                                   const Policy& policy, SessionVault& vault,
                                                   const std::string& server = "");

}  // namespace clawgate
