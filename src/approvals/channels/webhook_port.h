// A listener of its own for a service's webhook, so that the public reaches neither other port.
#pragma once

#include <string>

#include "net/http_server.h"

namespace clawgate {

// From now on the address's requests go to `handler`. The socket stays open until the process ends,
// so a reloaded policy's channel takes it over with no gap.
Result<> serve_webhook(const std::string& address, HttpHandler handler);

}  // namespace clawgate
