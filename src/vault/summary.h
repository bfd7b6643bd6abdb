// The one deliberate release: a bounded view of a result that is sealed whole.
#pragma once

#include "policy/action.h"
#include "vault/text_sealer.h"

namespace clawgate {

// The named fields as an object or a list, or the excerpt as a string. Null when there is nothing
// to show. `texts` are the result's pieces.
Json summary_of(const std::vector<std::string>& texts, const SummaryRule& rule, TextSealer& sealer);

// Counts the summary against the agent's budgets, or says that one is used up. Reading the same
// summary again is free.
bool spend_budget(SessionVault& vault, const ProtectRule& rule, const Action& action,
                  const Json& summary);

}  // namespace clawgate
