// The part of an HTTP/1.1 message before its body.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clawgate {

// In the order sent. Names compare without letter case.
struct HttpHeaders {
  struct Field {
    std::string name;
    std::string value;
  };

  // The first value, or empty.
  std::string_view operator[](std::string_view name) const;
  size_t count(std::string_view name) const;
  void set(std::string_view name, std::string value);
  void erase(std::string_view name);
  // Leaves what a proxy may pass on: no Host, no framing, nothing about this one connection.
  void erase_hop_by_hop();

  // Lines that each end in CRLF. Throws Failure if a field would break out of its line.
  std::string text() const;

  std::vector<Field> fields;
};

struct HttpHead {
  // The target without its query.
  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }

  std::string method;
  std::string target;
  int status = 0;
  HttpHeaders headers;
  std::optional<uint64_t> content_length;
  bool chunked = false;
  bool keep_alive = false;
  bool is_http_1_0 = false;
};

// One piece of a chunked body. Empty bytes give the piece that ends it.
std::string http_chunk(std::string_view bytes);

}  // namespace clawgate
