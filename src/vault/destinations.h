// Where a call sends something, and whether a `to` list allows it.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace clawgate {

// Every recipient, account, channel, URL and path in the arguments: those whose name says so, and
// any value that is nothing but addresses or a URL. Lists such as "Ann <a@x>, b@y" are taken apart.
// What cannot be read with certainty stays in one piece, and so matches no address pattern.
std::vector<std::string> destinations_in(const Json& arguments);

// A pattern is an address ("*@example.com"), a URL ("https://*.example.com/v1/*"), a path
// ("/data/*") or a name ("#billing", "*.example.com"). A `*` never reaches across the parts.
bool destination_matches(const std::string& pattern, const std::string& destination);

}  // namespace clawgate
