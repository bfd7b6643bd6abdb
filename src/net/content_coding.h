// Undoes a body's Content-Encoding: gzip, deflate or zstd.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace clawgate {

inline constexpr std::string_view kUnknownCoding =
    "the Content-Encoding is not supported; use gzip, deflate, zstd or none";

// Fails with kUnknownCoding, or with kBodyTooLarge as soon as the result passes the limit.
Result<std::string> decoded_body(std::string_view coding, std::string body, size_t limit);

}  // namespace clawgate
