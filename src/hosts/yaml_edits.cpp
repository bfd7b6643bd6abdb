// Edits YAML by whole lines, which is enough for the block style that people and programs write.
#include <algorithm>

#include "base/text.h"
#include "base/yaml.h"
#include "hosts/text_edits.h"

namespace clawgate::yaml_text {
namespace {

std::string key_text(const std::string& key) {
  return (shell_quoted(key) == key ? key : Json(key).dump()) + ":";
}

// The lines of `value` in block style, after `lead`, which is "KEY:" or "-".
std::vector<std::string> block_lines(const std::string& lead, const Json& value) {
  std::vector<std::string> inner;
  const auto add = [&](const std::string& inner_lead, const Json& child) {
    for (const std::string& line : block_lines(inner_lead, child)) inner.push_back("  " + line);
  };
  for (const Json& item : value.items()) add("-", item);
  for (const auto& [key, member] : value.members()) add(key_text(key), member);
  if (inner.empty()) return {lead + " " + value.dump()};
  if (lead == "-") {
    inner[0][0] = '-';
  } else {
    inner.insert(inner.begin(), lead);
  }
  return inner;
}

class Lines {
 public:
  explicit Lines(const std::string& text)
      : root_(or_throw(Yaml::parse(text, ""))),
        bom_(text.substr(0, text.size() - without_bom(text).size())),
        carriage_return_(text.contains("\r\n") ? "\r" : "") {
    for (const std::string_view line : split(without_bom(text), '\n')) lines_.emplace_back(line);
  }

  std::string add(const KeyPath& parent, const std::string& key, const Json& after) {
    if (const auto flow = outermost_flow(parent)) return rewrite(*flow, after);
    const Yaml& container = node_at(parent);
    const Json& wanted = value_at(after, parent);
    const Yaml* last = last_child(container);
    const size_t at = parent.empty() ? end_of_document() : end_of(*last, wanted.is_array());
    const size_t indent = last == nullptr ? 0 : indent_of(first_line(*last, wanted.is_array()));
    return splice(at, at, indent,
                  wanted.is_array() ? block_lines("-", wanted.items().back())
                                    : block_lines(key_text(key), wanted[key]));
  }

  std::string erase(const KeyPath& path, const Json& after) {
    const KeyPath parent(path.begin(), path.end() - 1);
    if (const auto flow = outermost_flow(parent)) return rewrite(*flow, after);
    const Yaml& container = node_at(parent);
    if (!parent.empty() && container.items.size() + container.entries.size() == 1)
      return rewrite(parent, after);
    const bool is_item = container.kind == Yaml::Kind::list;
    return splice(first_line(node_at(path), is_item), end_of(node_at(path), is_item), 0, {});
  }

 private:
  const Yaml& node_at(const KeyPath& path) const {
    const Yaml* at = &root_;
    for (const std::string& key : path) {
      at = at->kind == Yaml::Kind::list ? &at->items[std::stoul(key)] : at->find(key);
    }
    return *at;
  }

  static const Yaml* last_child(const Yaml& node) {
    if (!node.items.empty()) return &node.items.back();
    return node.entries.empty() ? nullptr : &node.entries.back().value;
  }

  size_t indent_of(size_t line) const { return lines_[line].find_first_not_of(' '); }
  std::string_view content_of(size_t line) const { return trim(lines_[line]); }
  bool is_filler(size_t line) const {
    return content_of(line).empty() || content_of(line).starts_with('#');
  }
  bool starts_item(size_t line) const {
    return content_of(line) == "-" || content_of(line).starts_with("- ");
  }

  size_t first_line(const Yaml& node, bool is_item) const {
    size_t line = std::min(node.line, lines_.size()) - 1;
    while (is_item && line > 0 && !starts_item(line)) --line;
    return line;
  }

  // The line after the node's last. A list may stand at the same indent as its key.
  size_t end_of(const Yaml& node, bool is_item) const {
    const size_t first = first_line(node, is_item);
    size_t end = first + 1;
    for (size_t line = end; line < lines_.size(); ++line) {
      if (is_filler(line)) continue;
      const bool continues =
          (!is_item && starts_item(line)) || content_of(line).find_first_of("]}") == 0;
      if (indent_of(line) + (continues ? 1 : 0) <= indent_of(first)) break;
      end = line + 1;
    }
    return end;
  }

  size_t end_of_document() const {
    const auto marker = std::ranges::find_if(
        lines_, [](const std::string& line) { return line.starts_with("..."); });
    if (marker != lines_.end()) return marker - lines_.begin();
    return lines_.size() - (lines_.back().empty() ? 1 : 0);
  }

  // The first map or list on the way to `path` that is empty or written with brackets.
  std::optional<KeyPath> outermost_flow(const KeyPath& path) const {
    KeyPath walked;
    for (const std::string& key : path) {
      walked.push_back(key);
      const Yaml& node = node_at(walked);
      if (last_child(node) == nullptr) return walked;
      size_t line = first_line(node, false);
      std::string_view rest = trim(content_of(line).substr(content_of(line).find(':') + 1));
      while ((rest.empty() || rest.starts_with('#')) && ++line < lines_.size())
        rest = content_of(line);
      if (rest.find_first_of("[{") == 0) return walked;
    }
    return std::nullopt;
  }

  std::string rewrite(const KeyPath& path, const Json& after) {
    const Yaml& node = node_at(path);
    const size_t first = first_line(node, false);
    std::vector<std::string> lines = block_lines(key_text(path.back()), value_at(after, path));
    if (const size_t comment = content_of(first).rfind(" #"); comment != std::string_view::npos) {
      lines[0] += content_of(first).substr(comment);
    }
    return splice(first, end_of(node, false), indent_of(first), lines);
  }

  std::string splice(size_t begin, size_t end, size_t indent, std::vector<std::string> added) {
    for (std::string& line : added) line = std::string(indent, ' ') + line + carriage_return_;
    if (end == lines_.size() && !added.empty()) {
      lines_.back() += carriage_return_;
      added.emplace_back();
    }
    const auto at = [&](size_t line) { return lines_.begin() + static_cast<ptrdiff_t>(line); };
    lines_.insert(lines_.erase(at(begin), at(end)), added.begin(), added.end());
    return bom_ + join(lines_, "\n");
  }

  Yaml root_;
  std::string bom_;
  std::string carriage_return_;
  std::vector<std::string> lines_;
};

}  // namespace

std::string with_added(const std::string& text, const KeyPath& parent, const std::string& key,
                       const Json& after) {
  return Lines(text).add(parent, key, after);
}

std::string with_erased(const std::string& text, const KeyPath& path, const Json& after) {
  return Lines(text).erase(path, after);
}

}  // namespace clawgate::yaml_text
