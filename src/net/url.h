// Where an HTTP request goes. Errors never quote the URL, which may hold a credential.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace clawgate {

struct Url {
  static Result<Url> parse(std::string_view text);
  // A link found at this URL.
  Result<Url> resolve(std::string_view reference) const;

  // As a Host header has it.
  std::string authority() const;
  std::string origin() const;

  bool tls = false;
  // In lower case; an IPv6 address has no brackets.
  std::string host;
  uint16_t port = 0;
  // The path and the query, still encoded.
  std::string target;
};

}  // namespace clawgate
