#include "net/http_head.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace clawgate {
namespace {

bool is_named(const HttpHeaders::Field& field, std::string_view name) {
  return field.name.size() == name.size() && equal_ignoring_case(field.name, name);
}

}  // namespace

std::string_view HttpHeaders::operator[](std::string_view name) const {
  for (const Field& field : fields) {
    if (is_named(field, name)) return field.value;
  }
  return "";
}

size_t HttpHeaders::count(std::string_view name) const {
  return std::ranges::count_if(fields,
                               [name](const Field& field) { return is_named(field, name); });
}

void HttpHeaders::set(std::string_view name, std::string value) {
  erase(name);
  fields.push_back({std::string(name), std::move(value)});
}

void HttpHeaders::erase(std::string_view name) {
  std::erase_if(fields, [name](const Field& field) { return is_named(field, name); });
}

void HttpHeaders::erase_hop_by_hop() {
  static constexpr std::string_view kHopByHop[] = {"Connection",
                                                   "Content-Length",
                                                   "Expect",
                                                   "Host",
                                                   "Keep-Alive",
                                                   "Proxy-Authenticate",
                                                   "Proxy-Authorization",
                                                   "Proxy-Connection",
                                                   "TE",
                                                   "Trailer",
                                                   "Transfer-Encoding",
                                                   "Upgrade"};
  if (const std::string named((*this)["Connection"]); !named.empty()) {
    for (const std::string_view name : split(named, ',')) erase(trim(name));
  }
  std::erase_if(fields, [](const Field& field) {
    return std::ranges::any_of(kHopByHop, [&](auto name) { return is_named(field, name); });
  });
}

std::string HttpHeaders::text() const {
  const auto breaks_value = [](char c) { return c == '\r' || c == '\n' || c == '\0'; };
  const auto breaks_name = [](char c) { return c <= ' ' || c == ':'; };
  std::string lines;
  lines.reserve(64 * fields.size());
  for (const auto& [name, value] : fields) {
    if (name.empty() || std::ranges::any_of(name, breaks_name) ||
        std::ranges::any_of(value, breaks_value)) {
      throw Failure("an HTTP header holds a line break, or has a bad name");
    }
    lines.append(name).append(": ").append(value).append("\r\n");
  }
  return lines;
}

std::string http_chunk(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

}  // namespace clawgate
