// Reads the server name from the first bytes that a TLS client sends.
#pragma once

#include <string>
#include <string_view>

namespace clawgate {

struct ClientHello {
  enum class State { incomplete, not_tls, malformed, whole };

  // The hello may span records. One that names two servers is malformed.
  static ClientHello read(std::string_view bytes);

  State state = State::incomplete;
  // Empty when it names none.
  std::string server_name;
};

inline constexpr char kTlsHandshakeRecord = 0x16;

}  // namespace clawgate
