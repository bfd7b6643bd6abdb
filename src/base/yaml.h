// A YAML document as a tree in which every node knows where it was written.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace clawgate {

struct Yaml {
  enum class Kind { null, scalar, list, map };
  struct Entry;

  // Refuses duplicate keys and a second document. Errors read "FILE:LINE: problem".
  static Result<Yaml> parse(std::string_view text, std::string_view file);

  const Yaml* find(std::string_view key) const;
  // "FILE:LINE", with the line of the key when this is a map's value.
  std::string where() const;
  // Unquoted scalars become numbers and booleans where they read as such.
  Json to_json() const;

  Kind kind = Kind::null;
  std::string text;
  bool quoted = false;
  std::vector<Yaml> items;
  std::vector<Entry> entries;
  std::shared_ptr<const std::string> file;
  size_t line = 1;
};

struct Yaml::Entry {
  std::string key;
  Yaml value;
};

}  // namespace clawgate
