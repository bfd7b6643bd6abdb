// Finds where each value of a JSON5 text lies, and splices values in and out.
#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "hosts/text_edits.h"

namespace clawgate::json5 {
namespace {

constexpr size_t kNone = std::string::npos;

struct Span {
  std::string key;
  // From the key, if there is one, to just past the value.
  size_t begin = 0;
  size_t end = 0;
  // The comma after the value.
  size_t comma = kNone;
  Json scalar;
  char opener = 0;
  std::vector<Span> children;
};

class Scanner {
 public:
  Scanner(std::string_view text, std::string_view file)
      : text_(text), file_(file), at_(text.size() - without_bom(text).size()) {}

  Span document() {
    Span root = value(0);
    if (peek() != 0 || at_ < text_.size()) refuse("text after the settings");
    return root;
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    throw Failure("{}:{}: {}", file_, std::ranges::count(text_.substr(0, at_), '\n') + 1, problem);
  }

  // The next character that is not space or comment.
  char peek() {
    while (true) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      const std::string_view rest = text_.substr(at_);
      if (rest.starts_with("//")) {
        at_ += std::min(rest.find('\n'), rest.size());
      } else if (rest.starts_with("/*")) {
        if (rest.find("*/", 2) == kNone) refuse("a comment is not closed");
        at_ += rest.find("*/", 2) + 2;
      } else {
        return rest.empty() ? '\0' : rest[0];
      }
    }
  }

  Span value(size_t depth) {
    if (depth > limits::kNesting) refuse("nested too deeply");
    const char first = peek();
    Span span{.begin = at_};
    if (first == '{' || first == '[') {
      span.opener = text_[at_++];
      read_children(span, depth);
    } else if (first == '"' || first == '\'') {
      span.scalar = quoted();
    } else {
      const std::string text = word();
      const auto plain = Json::parse(text);
      // JSON5's other numbers (0x1F, .5, +1, Infinity, NaN) only need to be carried along.
      if (!plain && !std::string_view("0123456789+-.IN").contains(first))
        refuse("expected a value");
      span.scalar = plain ? *plain : Json(text);
    }
    span.end = at_;
    return span;
  }

  void read_children(Span& parent, size_t depth) {
    const char closer = parent.opener == '{' ? '}' : ']';
    std::set<std::string> keys;
    while (peek() != closer) {
      if (!parent.children.empty() && parent.children.back().comma == kNone) {
        refuse(fmt::format("expected ',' or '{}'", closer));
      }
      const size_t begin = at_;
      std::string key;
      if (closer == '}') {
        key = peek() == '"' || peek() == '\'' ? quoted() : word();
        if (!keys.insert(key).second)
          refuse(fmt::format("duplicate key '{}'; keep one of them", key));
        if (peek() != ':') refuse("expected ':'");
        ++at_;
      }
      Span& child = parent.children.emplace_back(value(depth + 1));
      child.key = std::move(key);
      child.begin = begin;
      if (peek() == ',') child.comma = at_++;
    }
    ++at_;
  }

  std::string word() {
    const size_t end = std::min(text_.find_first_of(" \t\r\n,:{}[]/\"'", at_), text_.size());
    if (end == at_)
      refuse(end == text_.size() ? "the file ends too early" : "expected a key or a value");
    const size_t begin = std::exchange(at_, end);
    return std::string(text_.substr(begin, end - begin));
  }

  // A string with escapes that JSON lacks is kept as written.
  std::string quoted() {
    const char quote = text_[at_];
    const size_t begin = ++at_;
    while (at_ < text_.size() && text_[at_] != quote && text_[at_] != '\n') {
      const size_t escape_size = text_.substr(at_).starts_with("\\\r\n") ? 3 : 2;
      at_ += text_[at_] == '\\' ? escape_size : 1;
    }
    if (at_ >= text_.size() || text_[at_] != quote) refuse("a string is not closed");
    const std::string written(text_.substr(begin, at_++ - begin));
    const auto decoded = Json::parse('"' + written + '"');
    return decoded ? decoded->text() : written;
  }

  std::string_view text_;
  std::string_view file_;
  size_t at_;
};

Json value_of(const Span& span) {
  if (span.opener == 0) return span.scalar;
  Json json = span.opener == '[' ? Json::array() : Json::object();
  for (const Span& child : span.children) {
    if (span.opener == '[') {
      json.push(value_of(child));
    } else {
      json.edit_members().push_back({child.key, value_of(child)});
    }
  }
  return json;
}

const Span& span_at(const Span& root, std::span<const std::string> path) {
  const Span* at = &root;
  for (const std::string& key : path) {
    at = at->opener == '[' ? &at->children[std::stoul(key)]
                           : &*std::ranges::find(at->children, key, &Span::key);
  }
  return *at;
}

size_t start_of_line(std::string_view text, size_t at) {
  return text.substr(0, at).rfind('\n') + 1;
}

std::string indent_of_line(std::string_view text, size_t at) {
  const size_t start = start_of_line(text, at);
  return std::string(text.substr(start, text.find_first_not_of(" \t", start) - start));
}

bool starts_its_line(std::string_view text, size_t at) {
  return start_of_line(text, at) + indent_of_line(text, at).size() == at;
}

size_t before_space(std::string_view text, size_t at) {
  return text.find_last_not_of(" \t\r\n", at - 1) + 1;
}

// `value` on lines of its own, each indented as the file's other lines are.
std::string laid_out(const std::string& pretty, const std::string& margin,
                     const std::string& step) {
  std::string lines;
  for (const std::string_view line : split(pretty, '\n')) {
    const size_t spaces = line.find_first_not_of(' ');
    lines += margin;
    for (size_t level = 0; level < spaces / 2; ++level) lines += step;
    lines += line.substr(spaces);
  }
  return lines;
}

}  // namespace

Json parse(std::string_view text, std::string_view file) {
  return value_of(Scanner(text, file).document());
}

std::string with_added(std::string text, const KeyPath& parent, const std::string& key,
                       const Json& value) {
  const Span root = Scanner(text, "").document();
  const Span& container = span_at(root, parent);
  const std::string label = container.opener == '{' ? Json(key).dump() + ": " : "";
  const std::string line_end = text.contains("\r\n") ? "\r\n" : "\n";
  const size_t closer = container.end - 1;
  const std::string outer = indent_of_line(text, closer);
  std::string step = root.children.empty() ? "" : indent_of_line(text, root.children[0].begin);
  if (step.empty()) step = "  ";

  const Span* last = container.children.empty() ? nullptr : &container.children.back();
  if (last != nullptr && !starts_its_line(text, closer)) {
    return text.insert(last->end, ", " + label + value.dump());
  }
  const bool aligns = last != nullptr && starts_its_line(text, last->begin);
  const std::string margin = line_end + (aligns ? indent_of_line(text, last->begin) : outer + step);
  std::string added = laid_out(label + value.pretty(), margin, step);
  if (last != nullptr && last->comma != kNone) added += ',';
  if (!starts_its_line(text, closer)) added += line_end + outer;
  text.insert(before_space(text, closer), added);
  if (last != nullptr && last->comma == kNone) text.insert(last->end, ",");
  return text;
}

std::string with_erased(std::string text, const KeyPath& path) {
  const Span root = Scanner(text, "").document();
  const Span& container = span_at(root, std::span(path).first(path.size() - 1));
  const Span& gone = span_at(root, path);
  const size_t begin = before_space(text, gone.begin);
  const size_t end = gone.comma == kNone ? gone.end : gone.comma + 1;
  const size_t next = text.find_first_not_of(" \t", end);
  const bool ends_its_line = text[next] == '\r' || text[next] == '\n';
  // What follows on the line must not move up, where it could join a comment.
  const size_t from = starts_its_line(text, gone.begin) && !ends_its_line ? gone.begin : begin;
  text.erase(from, end - from);
  if (container.children.size() == 1 && text[begin - 1] == container.opener) {
    const size_t closer = container.end - 1 - (end - from);
    if (before_space(text, closer) == begin) text.erase(begin, closer - begin);
  } else if (gone.comma == kNone && container.children.size() > 1) {
    text.erase((&gone - 1)->comma, 1);
  }
  return text;
}

}  // namespace clawgate::json5
