#include "approvals/channels/webhook_port.h"

#include <map>

namespace clawgate {
namespace {

// The copy keeps a handler alive while it works, even if it is replaced meanwhile.
Task<> handle_with_copy(HttpHandler handler, HttpExchange& exchange) {
  co_await handler(exchange);
}

}  // namespace

Result<> serve_webhook(const std::string& address, HttpHandler handler) {
  static auto* const kHandlers = new std::map<std::string, HttpHandler>();
  if (!kHandlers->contains(address)) {
    const auto listener = Listener::open(address);
    if (!listener) return fail(listener.error());
    spawn(serve_http(*listener, [address](HttpExchange& exchange) {
      return handle_with_copy(kHandlers->at(address), exchange);
    }));
  }
  (*kHandlers)[address] = std::move(handler);
  return {};
}

}  // namespace clawgate
