// JSON, JSON Lines or YAML inside a text, as a tree whose nodes know their place, so that one value
// can be replaced while every other byte stays.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/secret.h"
#include "scan/readings.h"

namespace clawgate {

struct DocumentNode {
  // A `literal` is a number or a boolean.
  enum class Kind { null, string, literal, list, map };

  bool is_container() const { return kind == Kind::list || kind == Kind::map; }

  Kind kind = Kind::null;
  TextSpan span;
  // A scalar's value, with its escapes resolved.
  std::string text;
  // For a map's value.
  std::string key;
  TextSpan key_span;
  std::vector<DocumentNode> children;
};

struct TextEdit : TextSpan {
  std::string text;
};

// The edits must be in order of place and apart.
std::string with_edits(std::string_view text, const std::vector<TextEdit>& edits);

struct Document {
  // Both give nothing unless the whole text is a list or a map. The text must outlive the result.
  static std::optional<Document> from_json(std::string_view text);
  // JSON, or else YAML with no aliases, since an alias would show a value in a second place.
  static std::optional<Document> from_any(std::string_view text);

  // What a node stands for when it is sealed: a scalar's value, or a container's source.
  std::string_view value_of(const DocumentNode& node) const;
  // Puts a string in place of a node or a key.
  TextEdit replacement(TextSpan span, std::string_view text) const;

  std::string_view source;
  DocumentNode root;
  bool is_json = false;
  bool has_comments = false;
};

// The fields or lines of a value that are unlikely to turn up by chance. None for a plain value.
std::vector<Secret> telling_parts(const Secret& value);

}  // namespace clawgate
