// A forward proxy for HTTP, and a CONNECT proxy. Each request, or each tunnel that the gate need
// not look into, is one action.
#pragma once

#include "gate/gate.h"
#include "net/http_server.h"
#include "net/local_authority.h"

namespace clawgate {

class EgressDoor {
 public:
  EgressDoor(Gate& gate, bool needs_token) : gate_(gate), needs_token_(needs_token) {}

  // The token is the password of Proxy-Authorization.
  Task<> handle(HttpExchange& exchange);
  // For a connection that only this caller can have made.
  Task<> serve(HttpExchange& exchange, Caller caller);

  // Made on first use.
  LocalAuthority& authority();

 private:
  Task<> open_tunnel(HttpExchange& exchange, Caller caller, WebAddress place);
  Task<> intercept(HttpExchange& exchange, Caller caller, WebAddress place);
  Task<> forward(HttpExchange& exchange, Caller caller, std::string url);

  Gate& gate_;
  bool needs_token_;
  std::optional<LocalAuthority> authority_;
  // The URLs that servers have redirected each session to.
  RecentKeys redirects_;
};

// Where a request to a proxy wants to go.
Result<WebAddress> proxied_place(const HttpHead& request);

inline constexpr std::string_view kTunnelOpened = "HTTP/1.1 200 Connection established\r\n\r\n";

}  // namespace clawgate
