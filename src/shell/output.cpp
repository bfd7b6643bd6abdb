// What a program prints, as far as that can be told beforehand.
#include "base/files.h"
#include "shell/invocation.h"
#include "shell/lexer.h"
#include "shell/names.h"
#include "shell/variable_rules.h"

namespace clawgate::shell {
namespace {

// Escapes that spell out characters by number are a way to hide text.
Value with_escapes(Value value) {
  for (size_t at = value.text.find('\\'); at < value.text.size();
       at = value.text.find('\\', at + 2)) {
    const std::string_view escape = std::string_view(value.text).substr(at + 1, 3);
    if (matches_any("x[2-7]?|1[0-7][0-7]|0[14-7]?|u*|U*", escape)) value.taints |= kDecoded;
    if (escape.starts_with('c') || escape.starts_with('0')) value.exact = false;
  }
  value.text = with_escapes_decoded(value.text);
  return value;
}

Value echoed(std::span<const Value> words) {
  std::string options;
  for (; !words.empty() && matches_any("-[neE]|-[neE][neE]", words[0].text);
       words = words.subspan(1)) {
    options += words[0].text;
  }
  Value text = join_values({words.begin(), words.end()});
  // The shell puts names in place of a glob, and some shells' echo always reads escapes.
  text.exact &= !has_any(text.text, "*?") || text.text.contains(' ');
  if (options.contains('e')) {
    text = with_escapes(std::move(text));
  } else if (text.text.contains('\\')) {
    text.exact = false;
  }
  if (!options.contains('n')) text.text += '\n';
  return text;
}

Value formatted(std::span<const Value> words) {
  if (!words.empty() && words[0].text == "--") words = words.subspan(1);
  if (words.empty()) return {};
  const Value format = with_escapes(words[0]);
  Value text = format.with_text("");
  size_t next = 1;
  for (size_t before = 0; before != next && (before == 0 || next < words.size());) {
    before = next;
    if (text.text.size() > limits::kMiB) return Value::unknown();
    for (size_t at = 0; at < format.text.size(); ++at) {
      const char kind = format.text[at] == '%' ? format.text[++at] : '\0';
      if (kind == '\0' || kind == '%') {
        text.text += format.text[std::min(at, format.text.size() - 1)];
      } else if (next < words.size()) {
        text.append(kind == 's' ? words[next] : Value::unknown(with_escapes(words[next]).taints));
        ++next;
      } else if (kind != 's') {
        text.append(Value::unknown());
      }
    }
  }
  return text;
}

Value lines_for(const Values& values, const auto& line_for) {
  Value lines;
  for (const Value& value : values) lines.append(value.with_text(line_for(value) + "\n"));
  return lines;
}

// What mktemp makes, given a template, a folder, both or neither.
Value scratch_path_in(const Values& places, size_t number) {
  if (places.size() > 1) return Value::unknown();
  const Value place = places.empty() ? Value{"/tmp"} : places[0];
  const bool is_template = place.text.contains("XXX");
  return place.with_text(fmt::format("{}{}{}\n", place.text, is_template ? "" : "/tmp.", number));
}

// Whether a format such as date's can give nothing but one harmless word.
bool is_tame_format(const Value& word) {
  return word.exact && !has_any(word.text, "/. \t\n\\") && !word.text.starts_with("+-") &&
         !matches_any("*%D*|*%x*|*%n*|*%t*", word.text);
}

}  // namespace

Values Invocation::values_with(std::initializer_list<Role> roles) const {
  Values values;
  for (const Argument& argument : reading_.arguments) {
    if (std::ranges::count(roles, argument.role) != 0) values.push_back(argument.value);
  }
  return values;
}

Value Invocation::output() const {
  if (child_output_) {
    Value printed = *child_output_;
    if (reaches_network_) printed = Value::unknown(printed.taints | kFetched);
    return printed;
  }
  const auto words = std::span(call_.words).subspan(1);
  const Values paths = values_with({Role::list, Role::read, Role::read_tree});
  const auto below = [](const Value& path) {
    return has_any(base_name(path.text), "*?") ? path.text : path.text + "/**/*";
  };
  Value text = Value::unknown();
  uint8_t taints = reading_.prints == Prints::copy ? taints_ : taints_ & ~kEndless;
  switch (reading_.prints) {
    case Prints::anything:
    case Prints::decoded: break;
    case Prints::endless: taints |= kEndless; break;
    case Prints::nothing: return {};
    case Prints::word: return Value::like("0\n");
    case Prints::environment: taints |= kSecretVariable; break;
    case Prints::copy: text = has_read_files_ ? text : call_.input; break;
    case Prints::lines: {
      const Values searches = values_with({Role::search});
      const auto is_risky = [](const Value& s) { return !s.exact || may_find_secret(s.text); };
      if (!searches.empty() && std::ranges::none_of(searches, is_risky)) taints &= ~kSecretVariable;
      if (!has_read_files_) text = Value::like(call_.input.text);
      break;
    }
    case Prints::paths:
      text = Value::like(paths.empty() ? "./**/*\n" : lines_for(paths, below).text);
      break;
    case Prints::names:
      text = Value::like(lines_for(paths, [&](const Value& path) {
                           return below(path) == path.text ? path.text : below(path) + "\n*";
                         }).text);
      break;
    case Prints::format:
      if (std::ranges::all_of(words, is_tame_format)) text = Value::like("0\n");
      break;
    case Prints::arguments: text = echoed(words); break;
    case Prints::filled_format: text = formatted(words); break;
    case Prints::folder: text = source_.cwd.with_text(source_.cwd.text + "\n"); break;
    case Prints::project:
      if (is_within(source_.cwd.text, findings_.around().project)) {
        text = {findings_.around().project + "\n"};
      }
      break;
    case Prints::parent: text = lines_for(paths, [](auto& p) { return parent_of(p.text); }); break;
    case Prints::base_name:
      if (words.size() == 1)
        text = words[0].with_text(std::string(base_name(words[0].text)) + "\n");
      break;
    case Prints::full_path:
      text = lines_for(paths, [&](const Value& path) { return absolute_path(source_, path); });
      break;
    case Prints::program:
      if (!words.empty() && !has_any(words.back().text, "/")) {
        text = words.back().with_text("/usr/bin/" + words.back().text + "\n");
      }
      break;
    case Prints::system_folder: text = {"/usr/lib/toolchain\n"}; break;
    case Prints::scratch_path:
      text = scratch_path_in(values_with({Role::write}), call_.span.begin);
      break;
  }
  text.taints = taints | (text.taints & kDecoded);
  text.exact &= !text.is_unknown();
  text.may_split = false;
  return text;
}

}  // namespace clawgate::shell
