// Hashes, random values and their text forms. Byte strings are std::string.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/secret.h"

namespace clawgate {

std::string sha256(std::string_view bytes);
std::string sha256_hex(std::string_view bytes);
std::string hmac_sha256(const Secret& key, std::string_view bytes);
bool equal_in_constant_time(std::string_view a, std::string_view b);

std::string random_bytes(size_t count);
std::string random_hex(size_t byte_count);

std::string to_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

}  // namespace clawgate
