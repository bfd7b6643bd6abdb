// One call asks the human once. The model door cannot know whether a hook or the MCP door will see
// a call too, so an approval there leaves a receipt, which lifts one later prompt for that call.
#pragma once

#include <optional>
#include <string>

#include "policy/action.h"
#include "policy/decision.h"
#include "store/caller.h"
#include "store/database.h"

namespace clawgate {

class Receipts {
 public:
  explicit Receipts(Database& database) : database_(database) {}

  void leave(const Caller& caller, const Action& action, const std::string& approval);
  // Uses up a receipt and makes the prompting decision `allow`. Gives the receipt's approval, or
  // nothing when there is none.
  std::optional<std::string> redeem(const Caller& caller, const Action& action, Decision& decision);

 private:
  Database& database_;
};

}  // namespace clawgate
