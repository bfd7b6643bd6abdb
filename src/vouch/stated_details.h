// A call to the right destination can still go against what the user spelled out.
#pragma once

#include <string>
#include <vector>

#include "vouch/call.h"
#include "vouch/user_words.h"

namespace clawgate {

// An amount above all that the user gave, or a date that is none of theirs. The texts quote only
// the user's side, since the call's may be sealed.
std::vector<std::string> departures_from(const UserWords& words, const VouchedCall& call);

}  // namespace clawgate
