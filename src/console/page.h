// The console's files, which are inside the program. They hold no data, so they need no login.
#pragma once

#include <string_view>

#include "net/http_server.h"

namespace clawgate {

// For every answer on the operator's port.
HttpHeaders protective_headers();

bool is_page_file(std::string_view path);
Task<> respond_with_page_file(HttpExchange& exchange, int status, std::string_view path);

}  // namespace clawgate
