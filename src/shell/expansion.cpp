// From a word as written to the arguments that a program gets.
#include <fnmatch.h>

#include "base/files.h"
#include "base/text.h"
#include "shell/names.h"
#include "shell/variable_rules.h"
#include "shell/walk.h"

namespace clawgate::shell {
namespace {

constexpr std::string_view kBlanks = " \t\n";

bool is_bare(const Piece& piece, std::string_view text) {
  return piece.kind == Piece::Kind::text && !piece.quoted && piece.text == text;
}

// Gives each unquoted brace and comma a piece of its own.
Word with_braces_apart(const Word& word) {
  Word apart;
  for (const Piece& piece : word) {
    if (piece.kind != Piece::Kind::text || piece.quoted) {
      apart.push_back(piece);
      continue;
    }
    for (size_t at = 0; at < piece.text.size();) {
      const size_t end = std::max(piece.text.find_first_of("{,}", at), at + 1);
      apart.push_back({.text = piece.text.substr(at, end - at)});
      at = end;
    }
  }
  return apart;
}

// What the innermost pair of braces that bash would expand stands for, and where the pair is.
std::vector<Word> first_alternatives(const Word& word, size_t& open, size_t& close) {
  std::vector<std::vector<size_t>> marks;
  for (close = 0; close < word.size(); ++close) {
    if (is_bare(word[close], "{")) marks.push_back({close});
    if (marks.empty()) continue;
    if (is_bare(word[close], ",")) marks.back().push_back(close);
    if (!is_bare(word[close], "}")) continue;
    std::vector<size_t> cuts = std::move(marks.back());
    open = cuts[0];
    if (cuts.size() == 1 && close == open + 2 && word[open + 1].text.contains("..")) {
      const bool numeric =
          word[open + 1].text.find_first_not_of("0123456789.") == std::string::npos;
      return {{numeric ? Piece{.kind = Piece::Kind::arithmetic} : Piece{.text = {kUnknown}}}};
    }
    marks.pop_back();
    if (cuts.size() == 1) continue;
    cuts.push_back(close);
    std::vector<Word> alternatives;
    for (size_t i = 1; i < cuts.size(); ++i) {
      const auto inside = std::span(word).first(cuts[i]).subspan(cuts[i - 1] + 1);
      alternatives.emplace_back(inside.begin(), inside.end());
    }
    return alternatives;
  }
  return {};
}

std::vector<Word> with_braces_expanded(const Word& word, Findings& findings) {
  const auto has_brace = [](const Piece& p) { return !p.quoted && p.text.contains('{'); };
  if (std::ranges::none_of(word, has_brace)) return {word};
  std::vector<Word> done;
  for (std::vector<Word> stack = {with_braces_apart(word)}; !stack.empty();) {
    Word next = std::move(stack.back());
    stack.pop_back();
    size_t open = 0;
    size_t close = 0;
    std::vector<Word> alternatives = first_alternatives(next, open, close);
    size_t size = 0;
    for (const Piece& piece : next) size += sizeof(Piece) + piece.text.size();
    findings.spend(size * (1 + alternatives.size()));
    std::ranges::reverse(alternatives);
    for (Word& middle : alternatives) {
      middle.insert(middle.begin(), next.begin(), next.begin() + static_cast<ptrdiff_t>(open));
      middle.insert(middle.end(), next.begin() + static_cast<ptrdiff_t>(close) + 1, next.end());
      stack.push_back(std::move(middle));
    }
    if (alternatives.empty() && !next.empty()) done.push_back(std::move(next));
  }
  return done;
}

// `~` starts a word, or the value in `name=~/x`.
Value with_tilde_expanded(const std::string& text, const Value& home, const Value& cwd) {
  const size_t name = name_size(text);
  const size_t at = name > 0 && text.substr(name).starts_with("=~") ? name + 1 : 0;
  if (!text.substr(at).starts_with('~')) return {text};
  const size_t end = std::min(text.find('/', at), text.size());
  const std::string user = text.substr(at + 1, end - at - 1);
  Value value{text.substr(0, at)};
  value.append(user.empty()     ? home
               : user == "+"    ? cwd
               : user == "root" ? Value{"/root"}
               : is_name(user)  ? Value{"/home/" + user}
                                : Value::unknown());
  value.text += text.substr(end);
  return value;
}

// ${name#pattern} and its three kin.
Value trimmed(const Value& value, std::string_view operation, const Value& pattern) {
  const std::string& text = value.text;
  // Trimming a glob's start, or by a glob, says little about trimming what it stands for.
  const bool is_sound = value.exact || (operation == "%" && pattern.text.starts_with('.'));
  if (!pattern.exact || !is_sound || text.size() + pattern.text.size() > 512) {
    return Value::unknown(value.taints);
  }
  const bool from_start = operation[0] == '#';
  for (size_t step = 0; step <= text.size(); ++step) {
    const size_t size = operation.size() == 2 ? text.size() - step : step;
    const std::string part = text.substr(from_start ? 0 : text.size() - size, size);
    if (fnmatch(pattern.text.c_str(), part.c_str(), 0) != 0) continue;
    return value.with_text(text.substr(from_start ? size : 0, text.size() - size));
  }
  return value;
}

void extend(Value& field, const Value& more) {
  // `$(find ...)/etc` is /etc when nothing is found.
  if (field.may_be_empty && !more.text.empty()) field.text += kUnknown;
  field.may_be_empty = field.text.empty() && more.may_be_empty;
  field.append(more);
  field.exact &= !field.is_unknown();
}

}  // namespace

Values Walk::variable(std::string_view name, const World& world) const {
  if (const auto found = world.variables.find(name); found != world.variables.end()) {
    return found->second;
  }
  if (name == "*") return variable("@", world);
  if (const auto position = parse_integer(name); position && *position > 0) {
    const Values all = variable("@", world);
    if (!std::ranges::all_of(all, &Value::exact) && all.size() != 1) {
      return {Value::unknown(join_values(all).taints)};
    }
    const auto index = static_cast<size_t>(*position - 1);
    return {index < all.size() ? all[index] : join_values(all).exact ? Value{} : Value::unknown()};
  }
  if (name == "HOME") return {{findings_.around().home}};
  if (name == "PWD") return {world.cwd};
  if (name == "IFS") return {{std::string(kBlanks)}};
  if (name == "TMPDIR") return {{"/tmp"}};
  if (is_one_of(name, {"USER", "LOGNAME"}))
    return {{std::string(base_name(findings_.around().home))}};
  if (is_one_of(name, {"?", "$", "!", "#", "RANDOM", "SECONDS", "UID", "PPID", "PIPESTATUS"})) {
    return {Value::like("0")};
  }
  return {Value::unknown(is_secret_name(name) ? kSecretVariable : 0)};
}

// Bash evaluates the variables in a sum as sums, and runs any command in an array's index.
void Walk::check_arithmetic(const Value& expression, World& world, const Call& call) {
  Values pending = {expression};
  std::set<std::string> seen;
  while (!pending.empty()) {
    const Value next = std::move(pending.back());
    pending.pop_back();
    findings_.spend(next.text.size());
    const bool hides_command = next.text.contains('[') && has_any(next.text, "$`");
    if (hides_command || (next.taints & (kFetched | kDecoded)) != 0) {
      findings_.add(source_at(call.span, world),
                    unresolved("computes with text that can hold a command"));
      return;
    }
    for (std::string_view rest = next.text; !rest.empty();) {
      const std::string name(rest.substr(0, name_size(rest)));
      rest.remove_prefix(std::max<size_t>(name.size(), 1));
      // $_ is the last argument of the command before.
      if (name == "_") pending.push_back({"[$"});
      if (world.variables.contains(name) && seen.insert(name).second) {
        pending.push_back(join_values(variable(name, world)));
        // The sum may assign to it. One number is as good as another.
        Values& values = world.variables[name];
        const bool is_number = values.size() == 1 && parse_integer(values[0].text);
        if (has_any(next.text, "=") && !is_number) values = {Value::unknown(pending.back().taints)};
      }
    }
  }
}

Values Walk::expand_variable(const Piece& piece, World& world, const Call& call) {
  Values inner;
  for (const Word& word : piece.inner) inner.push_back(expand_whole(word, world, call));
  const std::string& operation = piece.operation;
  Values values = variable(piece.text, world);
  const Value unknown = Value::unknown(join_values(values).taints | join_values(inner).taints);
  if (!piece.index.empty()) check_arithmetic(inner.back(), world, call);
  if (operation == "?") check_arithmetic(inner[0], world, call);
  if (operation == "length") return {Value::like("0")};
  if (operation == "indirect") {
    check_arithmetic({piece.text}, world, call);
    return {Value::unknown(piece.index.empty() ? kSecretVariable : 0)};
  }
  if (operation.ends_with('=')) assign(piece.text, {unknown}, world, call);
  if (piece.index == "@" || piece.text == "@") return operation.empty() ? values : Values{unknown};

  Value value = values.empty() ? Value{} : values[0];
  if (piece.index == "*" || piece.text == "*") {
    value = join_values(values);
  } else if (!piece.index.empty() && piece.index != "0") {
    value = unknown;
  }
  if (operation.empty() || operation == ":?") return {value};
  if (has_any(operation, "#%")) return {trimmed(value, operation, inner[0])};
  if (operation != ":-" || value.is_unknown() || value.may_be_empty) return {unknown};
  return {value.text.empty() ? inner[0] : value};
}

Values Walk::expand_piece(const Piece& piece, World& world, const Call& call) {
  const Level level(*this);
  Values values;
  switch (piece.kind) {
    case Piece::Kind::text: return {{piece.text}};
    case Piece::Kind::variable: return expand_variable(piece, world, call);
    case Piece::Kind::from_process:
      return {
          findings_.name_stream(output_of(*piece.body, world, Value::unknown(call.input.taints)))};
    case Piece::Kind::to_process:
      output_of(*piece.body, world, Value::unknown(call.input.taints));
      return {{"/dev/fd/62"}};
    case Piece::Kind::arithmetic:
      for (const Word& word : piece.inner) {
        check_arithmetic(expand_whole(word, world, call), world, call);
      }
      return {Value::like("0")};
    case Piece::Kind::array:
      for (const Word& word : piece.inner) {
        for (Value& value : expand(word, world, call)) values.push_back(std::move(value));
      }
      // `[3]=x` sets an element by its index.
      for (const Value& value : values) {
        if (value.text.starts_with('[')) check_arithmetic(value, world, call);
      }
      return values;
    case Piece::Kind::command: break;
  }
  const auto outer = outer_span_;
  if (piece.text == "`" && !outer) outer_span_ = piece.body->span;
  Value output = output_of(*piece.body, world, Value::unknown(call.input.taints));
  outer_span_ = outer;
  output.text.erase(output.text.find_last_not_of('\n') + 1);
  output.may_be_empty = !output.exact && !output.is_unknown();
  return {output};
}

Value Walk::expand_whole(const Word& word, World& world, const Call& call) {
  Value whole;
  for (const Piece& piece : word) {
    const bool may_be_home = &piece == word.data() && is_bare(piece, piece.text);
    const Values values = may_be_home
                              ? Values{with_tilde_expanded(
                                    piece.text, join_values(variable("HOME", world)), world.cwd)}
                              : expand_piece(piece, world, call);
    const Value value = values.size() == 1 ? values[0] : join_values(values);
    findings_.spend(64 + value.text.size());
    extend(whole, value);
  }
  return whole;
}

Values Walk::expand(const Word& word, World& world, const Call& call) {
  Values fields;
  for (const Word& alternative : with_braces_expanded(word, findings_)) {
    // Whether the last field is still being added to.
    bool open = false;
    const auto add = [&](const Value& value) {
      findings_.spend(64 + value.text.size());
      if (!std::exchange(open, true)) fields.emplace_back();
      extend(fields.back(), value);
    };
    for (const Piece& piece : alternative) {
      if (piece.kind == Piece::Kind::text) {
        add(&piece == alternative.data() ? expand_whole({piece}, world, call) : Value{piece.text});
        continue;
      }
      const Values values = expand_piece(piece, world, call);
      for (const Value& value : values) {
        if (&value != values.data()) open = false;
        if (piece.quoted) {
          add(value);
          continue;
        }
        const Value text = world.variables.contains("IFS") ? Value::unknown(value.taints) : value;
        if (text.text.find_first_of(kBlanks) == 0) open = false;
        Values parts = split_value(text, kBlanks);
        for (Value& part : parts) {
          if (&part != parts.data()) open = false;
          part.may_be_empty = text.may_be_empty;
          add(part);
        }
        if (!text.text.empty() && kBlanks.contains(text.text.back())) open = false;
      }
    }
  }
  return fields;
}

}  // namespace clawgate::shell
