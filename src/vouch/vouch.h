// The `vouched` tier: the step after decide() that lets a write through when the user's request
// backs it up, and otherwise says why it asks. Like decide(), it is pure.
#pragma once

#include "policy/decision.h"
#include "vouch/origin.h"

namespace clawgate {

// Whether the policy has any use for where values came from.
bool uses_vouching(const Policy& policy);

// These two save work: while either is false, vouch() changes nothing.
bool may_concern_vouching(const Policy& policy, const Decision& decision, bool opens_handles);
bool concerns_vouching(const Policy& policy, const Decision& decision, const VouchedCall& call);

// Above this many, a call asks.
inline constexpr size_t kMostDestinations = 500;

Decision vouch(Decision decision, const Policy& policy, const VouchedCall& call,
               const SessionFacts& facts);

}  // namespace clawgate
