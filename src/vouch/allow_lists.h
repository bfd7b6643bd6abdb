// The places in a policy that name destinations.
#pragma once

#include <string>

#include "vouch/call.h"

namespace clawgate {

// A pattern is an address ("*@example.com"), a URL ("https://*.example.com/v1/*"), a path
// ("/data/*") or a name ("#billing", "*.example.com"). A `*` never reaches across the parts.
bool destination_matches(const std::string& pattern, const std::string& destination);

// The part of the policy that lists the destination, such as "http.hosts"; or empty.
std::string allow_list_with(const Policy& policy, const VouchedCall& call,
                            const Destination& destination);

}  // namespace clawgate
