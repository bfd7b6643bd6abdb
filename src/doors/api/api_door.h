// /v1/check, /v1/call, /v1/preview and /v1/commit, as docs/openapi.yaml describes them.
#pragma once

#include "gate/gate.h"
#include "net/http_server.h"

namespace clawgate {

Task<> serve_api(Gate& gate, HttpExchange& exchange, Caller caller);

}  // namespace clawgate
