// A user's settings file, edited in place: comments, layout and line ends stay as they were.
// Each edit is read back, and one that changed anything else throws Failure, as bad input does.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace clawgate {

// Keys from the top of the document. An item of a list is named by its index.
using KeyPath = std::vector<std::string>;

// Null when the path leads nowhere.
const Json& value_at(const Json& document, const KeyPath& path);

class SettingsText {
 public:
  // A `file` that ends in .yaml is YAML. Any other is JSON, with all that JSON5 adds.
  SettingsText(std::string text, std::string file);

  const std::string& text() const { return text_; }
  const Json& value() const { return value_; }

  // These two make the maps that are missing on the way.
  void set(const KeyPath& path, const Json& value);
  void append(const KeyPath& list, const Json& item);
  // Also removes the maps and lists that this leaves empty.
  void erase(KeyPath path);

 private:
  Json parsed(const std::string& text) const;
  void remove(const KeyPath& path);
  void add(const KeyPath& parent, const std::string& key, const Json& value);
  void accept(std::string text, const Json& expected);
  bool is_yaml() const { return file_.ends_with(".yaml"); }

  std::string text_;
  std::string file_;
  Json value_;
};

}  // namespace clawgate
