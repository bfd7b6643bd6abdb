// From a proxied request to an action, and from its outcome to the client's answer.
#pragma once

#include "net/http_server.h"
#include "sinks/web/web_sink.h"

namespace clawgate {

// Reads the body too. One that is binary or large goes to `transfer`, in a file in `spool_folder`.
Task<Result<Action>> read_proxied_action(HttpExchange& exchange, std::string url,
                                         WebTransfer& transfer, std::string spool_folder);

Task<> pass_on_reply(HttpExchange& exchange, WebReply& reply);

// As plain text, which git shows, or as JSON's `error` for a client that asks for that.
Task<> respond_with_text(HttpExchange& exchange, int status, std::string text,
                         HttpHeaders headers = {});
Task<> respond_with_denial(HttpExchange& exchange, const WebAddress& place, const Decision& denial);

}  // namespace clawgate
