// Edits to a parsed JSON document that leave every other byte as it was, white space included.
// Values are named by reference into the parsed tree, which stays untouched. A missing value (the
// null that `operator[]` gives) is ignored, and so is an edit inside a removed or replaced value.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace clawgate {

class JsonPatch {
 public:
  void replace(const Json& value, const Json& with);
  // Takes the value out of its array, or the member out of its object.
  void remove(const Json& value);
  // Replaces the member, or adds it at the end.
  void set(const Json& object, std::string_view key, const Json& value);
  void prepend(const Json& array, const Json& item);

  bool empty() const { return edits_.empty(); }
  bool removes(const Json& value) const;
  // The value with its own replacement, if it has one.
  const Json& current(const Json& value) const;

  // The text of `root`, edited.
  std::string apply(const Json& root) const;

 private:
  struct Edit {
    bool removed = false;
    std::optional<Json> replacement;
    Json::Array first_items;
    Json last_members;
  };

  const Edit* edit_of(const Json& value) const;
  void write(const Json& value, std::string& out) const;
  void write_container(const Json& value, std::string& out) const;

  // By where the value's source starts, which no two values share.
  std::map<const char*, Edit> edits_;
};

}  // namespace clawgate
