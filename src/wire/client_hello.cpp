#include "wire/client_hello.h"

#include <optional>

namespace clawgate {
namespace {

constexpr size_t kLongestHello = 32768;
constexpr size_t kClientHelloMessage = 1;
constexpr size_t kServerNameExtension = 0;
constexpr size_t kVersionAndRandomSize = 34;

// Reading past the end gives nothing, and is remembered.
struct TlsCursor {
  std::string_view take(size_t count) {
    overran = overran || count > rest.size();
    const std::string_view taken = overran ? "" : rest.substr(0, count);
    rest.remove_prefix(overran ? rest.size() : count);
    return taken;
  }
  size_t number(size_t width) {
    size_t value = 0;
    for (const unsigned char byte : take(width)) value = value << 8 | byte;
    return value;
  }
  std::string_view vector(size_t length_width) { return take(number(length_width)); }

  std::string_view rest;
  bool overran = false;
};

std::optional<std::string> server_name_in(std::string_view body) {
  TlsCursor hello{body};
  hello.take(kVersionAndRandomSize);
  // The session, the ciphers and the compression methods.
  for (const size_t length_width : {1, 2, 1}) hello.vector(length_width);
  TlsCursor extensions{hello.rest.empty() ? "" : hello.vector(2)};
  std::string name;
  while (!extensions.rest.empty()) {
    const size_t type = extensions.number(2);
    TlsCursor list{extensions.vector(2)};
    if (type != kServerNameExtension) continue;
    TlsCursor names{list.vector(2)};
    if (!name.empty() || names.number(1) != 0) return std::nullopt;
    name = names.vector(2);
    if (name.empty() || !names.rest.empty() || !list.rest.empty()) return std::nullopt;
  }
  if (hello.overran || extensions.overran || !hello.rest.empty()) return std::nullopt;
  return name;
}

}  // namespace

ClientHello ClientHello::read(std::string_view bytes) {
  if (!bytes.empty() && bytes[0] != kTlsHandshakeRecord) return {State::not_tls};
  std::string message;
  for (TlsCursor records{bytes}; !records.rest.empty();) {
    if (records.take(1)[0] != kTlsHandshakeRecord) return {State::malformed};
    records.take(2);
    message += records.vector(2);
    TlsCursor handshake{message};
    const size_t type = handshake.number(1);
    const std::string_view body = handshake.vector(3);
    if (handshake.overran) continue;
    const auto name = server_name_in(body);
    if (type != kClientHelloMessage || !name) return {State::malformed};
    return {State::whole, *name};
  }
  return {bytes.size() > kLongestHello ? State::malformed : State::incomplete};
}

}  // namespace clawgate
