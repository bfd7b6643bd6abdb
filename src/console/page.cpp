#include "console/page.h"

#include "base/embedded.h"

namespace clawgate {

std::span<const EmbeddedFile> page_files();

namespace {

const EmbeddedFile* page_file(std::string_view path) {
  if (!path.starts_with('/')) return nullptr;
  return find_embedded(page_files(), path == "/" ? "index.html" : path.substr(1));
}

const char* media_type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

HttpHeaders protective_headers() {
  return {{{"Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
            "require-trusted-types-for 'script'"},
           {"X-Content-Type-Options", "nosniff"},
           {"X-Frame-Options", "DENY"},
           {"Cross-Origin-Opener-Policy", "same-origin"},
           {"Cross-Origin-Resource-Policy", "same-origin"},
           {"Referrer-Policy", "same-origin"},
           {"Cache-Control", "no-store"}}};
}

bool is_page_file(std::string_view path) {
  return page_file(path) != nullptr;
}

Task<> respond_with_page_file(HttpExchange& exchange, int status, std::string_view path) {
  const EmbeddedFile& file = *page_file(path);
  HttpHeaders headers = protective_headers();
  headers.set("Content-Type", media_type_of(file.name));
  return exchange.respond(status, std::move(headers), std::string(file.bytes));
}

}  // namespace clawgate
