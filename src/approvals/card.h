// All that a human sees of one approval, in the console, on a phone or in a terminal.
#pragma once

#include <optional>
#include <string>

#include "approvals/action_view.h"
#include "approvals/grant_offer.h"

namespace clawgate {

struct Card {
  // What the reader may see besides that which the agent wrote.
  struct Audience {
    bool sealed_values;
    bool local_files;
  };
  static constexpr Audience kOperator{true, true};

  static Card of(Approval approval, Database& database, Audience audience);

  // "AGENT wants to ...", safe for a terminal.
  std::string title() const;
  // Plain text of at most `limit` bytes, with hidden characters spelled out. The longest parts are
  // cut first, and the text then says so.
  std::string text(size_t limit = SIZE_MAX) const;
  Json to_json() const;

  Approval approval;
  ActionView view;
  // The approval's reason, less what its destinations say.
  std::string why;
  // The session's.
  std::string task;
  // Only the agent's runtime says that the user asked for this.
  bool task_is_heard = false;
  std::optional<GrantOffer> offer;
};

}  // namespace clawgate
