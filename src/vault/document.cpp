#include "vault/document.h"

#include <yaml.h>

#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "scan/ascii.h"
#include "scan/handle_text.h"

namespace clawgate {
namespace {

using NodeKind = DocumentNode::Kind;

// `begin` is where `value` stands in `text`.
DocumentNode json_node(const Json& value, size_t begin, std::string_view text) {
  DocumentNode node{.span = {begin, begin + value.source().size()}};
  const auto child = [&](const Json& inner) {
    return json_node(inner, begin + (inner.source().begin() - value.source().begin()), text);
  };
  if (value.is_array() || value.is_object()) {
    node.kind = value.is_array() ? NodeKind::list : NodeKind::map;
  } else if (!value.is_null()) {
    node.kind = value.is_string() ? NodeKind::string : NodeKind::literal;
    node.text = value.is_string() ? value.text() : value.dump();
  }
  for (const Json& item : value.items()) node.children.push_back(child(item));
  size_t before = begin;
  for (const auto& [key, member] : value.members()) {
    DocumentNode& added = node.children.emplace_back(child(member));
    added.key = key;
    added.key_span = {text.find('"', before), text.rfind('"', added.span.begin - 1) + 1};
    before = added.span.end;
  }
  return node;
}

// `part` lies inside `text`.
std::optional<DocumentNode> json_container(std::string_view part, std::string_view text) {
  if (!part.starts_with('{') && !part.starts_with('[')) return std::nullopt;
  const auto value = Json::parse(std::string(part));
  if (!value) return std::nullopt;
  return json_node(*value, part.begin() - text.begin(), text);
}

class YamlNodes {
 public:
  explicit YamlNodes(std::string_view text)
      : text_(text), byte_(text.size() - without_bom(text).size()) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_,
                                 reinterpret_cast<const unsigned char*>(text.begin() + byte_),
                                 text.size() - byte_);
  }
  YamlNodes(const YamlNodes&) = delete;
  ~YamlNodes() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  // Several documents make a list. Throws Failure for anything that it cannot vouch for.
  Document document() {
    DocumentNode all{.kind = NodeKind::list, .span = {0, text_.size()}};
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      DocumentNode root = node(0);
      if (root.kind == NodeKind::null) continue;
      if (!root.is_container()) throw Failure("plain text");
      all.children.push_back(std::move(root));
    }
    if (all.children.empty()) throw Failure("no document");
    note_gap_until(text_.size());
    return {text_, std::move(all.children.size() == 1 ? all.children[0] : all), false,
            has_comments_};
  }

 private:
  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) throw Failure("not YAML");
    return event_.type;
  }

  // libyaml counts characters.
  size_t byte_of(const yaml_mark_t& mark) {
    for (; character_ < mark.index && byte_ < text_.size(); ++character_) {
      do ++byte_;
      while (byte_ < text_.size() && (text_[byte_] & 0xC0) == 0x80);
    }
    return byte_;
  }

  void note_gap_until(size_t end) {
    if (gap_ < end && TextSpan{gap_, end}.of(text_).contains('#')) has_comments_ = true;
  }

  DocumentNode scalar(size_t begin) {
    const auto& data = event_.data.scalar;
    DocumentNode node{.kind = NodeKind::string,
                      .span = {begin, byte_of(event_.end_mark)},
                      .text = {reinterpret_cast<const char*>(data.value), data.length}};
    // A block scalar's span runs on to the next line, which must stay a line of its own.
    while (node.span.end > begin && std::string_view(" \t\r\n").contains(text_[node.span.end - 1]))
      --node.span.end;
    note_gap_until(begin);
    gap_ = node.span.end;
    if (data.style != YAML_PLAIN_SCALAR_STYLE) return node;
    if (node.text.empty() || node.text == "~" || node.text == "null") {
      node.kind = NodeKind::null;
    } else if (node.text == "true" || node.text == "false" ||
               (parse_number(node.text) && Json::parse(node.text))) {
      node.kind = NodeKind::literal;
    }
    return node;
  }

  DocumentNode node(size_t depth) {
    if (depth > limits::kNesting || ++count_ > limits::kYamlValues) throw Failure("too large");
    if (event_.type == YAML_ALIAS_EVENT) throw Failure("an alias");
    const size_t begin = byte_of(event_.start_mark);
    if (event_.type == YAML_SCALAR_EVENT) return scalar(begin);
    const bool is_map = event_.type == YAML_MAPPING_START_EVENT;
    DocumentNode container{.kind = is_map ? NodeKind::map : NodeKind::list, .span = {begin, begin}};
    while (next() != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
      DocumentNode child = node(depth + 1);
      if (is_map) {
        const DocumentNode key = std::move(child);
        if (key.is_container()) throw Failure("a complex key");
        next();
        child = node(depth + 1);
        child.key = key.text;
        child.key_span = key.span;
      }
      container.span.end = child.span.end;
      container.children.push_back(std::move(child));
    }
    const bool has_bracket = event_.end_mark.index > event_.start_mark.index;
    if (has_bracket) container.span.end = byte_of(event_.end_mark);
    return container;
  }

  std::string_view text_;
  size_t byte_;
  size_t character_ = 0;
  size_t gap_ = 0;
  size_t count_ = 0;
  bool has_comments_ = false;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

bool is_telling(std::string_view text) {
  const bool is_date = text.size() == 10 && text[4] == '-' && text[7] == '-';
  if (is_date || text.starts_with(kHandlePrefix)) return false;
  return text.size() >= 12 || (text.size() >= 8 && text.contains(' ')) ||
         (text.size() >= 6 && std::ranges::any_of(text, ascii::is_digit));
}

void add_telling_scalars(const DocumentNode& node, std::vector<Secret>& parts) {
  if (is_telling(node.text)) parts.emplace_back(node.text);
  for (const DocumentNode& child : node.children) add_telling_scalars(child, parts);
}

}  // namespace

std::string with_edits(std::string_view text, const std::vector<TextEdit>& edits) {
  return spliced(text, edits, [](const TextEdit& edit) { return edit.text; });
}

std::optional<Document> Document::from_json(std::string_view text) {
  const std::string_view content = trim(without_bom(text));
  if (!content.ends_with('}') && !content.ends_with(']')) return std::nullopt;
  if (auto root = json_container(content, text)) return Document{text, std::move(*root), true};
  if (!content.starts_with('{') || !content.contains('\n')) return std::nullopt;
  Document lines{text, {.kind = NodeKind::list, .span = {0, text.size()}}, true};
  for (const std::string_view line : split(content, '\n')) {
    if (trim(line).empty()) continue;
    auto item = json_container(trim(line), text);
    if (!item) return std::nullopt;
    lines.root.children.push_back(std::move(*item));
  }
  return lines;
}

std::optional<Document> Document::from_any(std::string_view text) {
  if (auto document = from_json(text)) return document;
  if (!text.contains(':')) return std::nullopt;
  try {
    return YamlNodes(text).document();
  } catch (const Failure&) {
    return std::nullopt;
  }
}

std::string_view Document::value_of(const DocumentNode& node) const {
  return node.is_container() ? node.span.of(source) : node.text;
}

TextEdit Document::replacement(TextSpan span, std::string_view text) const {
  const std::string_view old = span.of(source);
  const auto handles = find_handles(text);
  const bool is_handle = handles.size() == 1 && handles[0].size() == text.size();
  if (!is_json && is_handle && old.starts_with('\'')) return {span, fmt::format("'{}'", text)};
  if (is_json || !is_handle || old.starts_with('"')) return {span, Json(text).dump()};
  // A list may stand at the depth of its key, where a scalar may not.
  const bool is_block_list =
      old.starts_with("- ") || old.starts_with("-\n") || old.starts_with("-\r");
  return {span, fmt::format("{}{}", is_block_list ? "  " : "", text)};
}

std::vector<Secret> telling_parts(const Secret& value) {
  std::vector<Secret> parts;
  const std::string& text = value.expose();
  if (const auto document = Document::from_any(text)) add_telling_scalars(document->root, parts);
  if (!text.contains('\n')) return parts;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).size() >= 24 && !line.starts_with("-----"))
      parts.emplace_back(std::string(trim(line)));
  }
  return parts;
}

}  // namespace clawgate
