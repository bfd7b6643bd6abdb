#include "base/yaml.h"

#include <yaml.h>

#include <algorithm>
#include <map>

#include "base/limits.h"
#include "base/text.h"

namespace clawgate {
namespace {

class YamlReader {
 public:
  YamlReader(std::string_view text, std::string_view file)
      : text_(text), file_(std::make_shared<const std::string>(file)) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.begin()),
        text.size());
  }
  YamlReader(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Yaml document() {
    Yaml root{.file = file_};
    while (next() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      next();
      Yaml found = node(0);
      if (found.kind == Yaml::Kind::null) continue;
      if (root.kind != Yaml::Kind::null)
        refuse(found.line, "a second document; remove the '---' above");
      root = std::move(found);
    }
    return root;
  }

 private:
  struct Anchor {
    Yaml value;
    size_t weight;
  };

  [[noreturn]] void refuse(size_t line, std::string_view problem) const {
    throw Failure("{}:{}: {}", *file_, line, problem);
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    if (parser_.error == YAML_READER_ERROR) {
      refuse(std::ranges::count(text_.substr(0, parser_.problem_offset), '\n') + 1,
             fmt::format("{}; save the file as UTF-8", parser_.problem));
    }
    const auto lines = split(text_, '\n');
    const std::string_view line = lines[std::min(parser_.problem_mark.line, lines.size() - 1)];
    const std::string_view advice = line.contains('\t') ? "; indent with spaces, not tabs"
                                    : trim(line).starts_with('*')
                                        ? "; quote a name that starts with *"
                                    : line.contains("${") ? "; quote a value that holds ${...}"
                                                          : "";
    refuse(parser_.problem_mark.line + 1, fmt::format("{}{}", parser_.problem, advice));
  }

  static std::string string_of(const yaml_char_t* text) {
    return text == nullptr ? "" : reinterpret_cast<const char*>(text);
  }

  // Aliases count with all that they expand to, in nodes and in text.
  void weigh(size_t weight, size_t line) {
    weight_ += weight;
    if (weight_ > limits::kYamlValues) refuse(line, "too many values");
  }

  Yaml node(size_t depth) {
    Yaml result{.file = file_, .line = event_.start_mark.line + 1};
    if (depth > limits::kNesting) refuse(result.line, "nested too deeply");
    const size_t weight_before = weight_;
    weigh(1, result.line);
    std::string anchor;
    switch (event_.type) {
      case YAML_ALIAS_EVENT: return alias(result.line, depth);
      case YAML_SEQUENCE_START_EVENT:
        anchor = string_of(event_.data.sequence_start.anchor);
        result.kind = Yaml::Kind::list;
        while (next() != YAML_SEQUENCE_END_EVENT) result.items.push_back(node(depth + 1));
        break;
      case YAML_MAPPING_START_EVENT:
        anchor = string_of(event_.data.mapping_start.anchor);
        read_map(result, depth);
        break;
      default: anchor = string_of(event_.data.scalar.anchor); read_scalar(result);
    }
    if (!anchor.empty()) {
      const size_t weight = weight_ - weight_before;
      weigh(weight, result.line);
      anchors_.insert_or_assign(anchor, Anchor{result, weight});
    }
    return result;
  }

  static size_t height(const Yaml& value) {
    size_t below = 0;
    for (const Yaml& item : value.items) below = std::max(below, height(item));
    for (const auto& entry : value.entries) below = std::max(below, height(entry.value));
    return below + 1;
  }

  Yaml alias(size_t line, size_t depth) {
    const auto found = anchors_.find(string_of(event_.data.alias.anchor));
    if (found == anchors_.end()) refuse(line, "unknown alias; quote a name that starts with *");
    weigh(found->second.weight, line);
    if (depth + height(found->second.value) > limits::kNesting) refuse(line, "nested too deeply");
    return found->second.value;
  }

  void read_scalar(Yaml& result) {
    const auto& scalar = event_.data.scalar;
    result.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    weigh(scalar.length / 256, result.line);
    result.quoted = scalar.style != YAML_PLAIN_SCALAR_STYLE;
    const bool null = !result.quoted && (result.text.empty() || result.text == "~" ||
                                         equal_ignoring_case(result.text, "null"));
    result.kind = null ? Yaml::Kind::null : Yaml::Kind::scalar;
  }

  void read_map(Yaml& result, size_t depth) {
    result.kind = Yaml::Kind::map;
    std::map<std::string, size_t> lines;
    std::vector<Yaml> merged;
    while (next() != YAML_MAPPING_END_EVENT) {
      Yaml key = node(depth + 1);
      if (key.kind == Yaml::Kind::list || key.kind == Yaml::Kind::map)
        refuse(key.line, "a key must be text");
      if (const auto [first, is_new] = lines.emplace(key.text, key.line); !is_new) {
        refuse(key.line, fmt::format("duplicate key '{}', first on line {}; keep one of them",
                                     key.text, first->second));
      }
      next();
      Yaml value = node(depth + 1);
      value.line = key.line;
      if (key.text != "<<" || key.quoted) {
        result.entries.push_back({std::move(key.text), std::move(value)});
      } else {
        merged = value.kind == Yaml::Kind::list ? value.items : std::vector{value};
      }
    }
    for (Yaml& source : merged) {
      if (source.kind != Yaml::Kind::map) refuse(source.line, "'<<' needs a map");
      for (Yaml::Entry& entry : source.entries) {
        if (lines.emplace(entry.key, 0).second) result.entries.push_back(std::move(entry));
      }
    }
  }

  std::string_view text_;
  std::shared_ptr<const std::string> file_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchor> anchors_;
  size_t weight_ = 0;
};

Json scalar_to_json(const Yaml& node) {
  if (node.quoted) return node.text;
  if (equal_ignoring_case(node.text, "true")) return true;
  if (equal_ignoring_case(node.text, "false")) return false;
  if (parse_number(node.text)) {
    if (auto number = Json::parse(node.text)) return std::move(*number);
  }
  return node.text;
}

}  // namespace

Result<Yaml> Yaml::parse(std::string_view text, std::string_view file) {
  try {
    return YamlReader(text, file).document();
  } catch (const Failure& failure) {
    return fail("{}", failure.what());
  }
}

const Yaml* Yaml::find(std::string_view key) const {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &found->value;
}

std::string Yaml::where() const {
  return fmt::format("{}:{}", file ? *file : "", line);
}

Json Yaml::to_json() const {
  if (kind == Kind::null) return {};
  if (kind == Kind::scalar) return scalar_to_json(*this);
  Json result = kind == Kind::list ? Json::array() : Json::object();
  for (const Yaml& item : items) result.push(item.to_json());
  for (const auto& [key, value] : entries) result.edit_members().push_back({key, value.to_json()});
  return result;
}

}  // namespace clawgate
