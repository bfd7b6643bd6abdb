// The few commands with which sed, awk and Perl's one-line edits reach beyond their input and
// output.
#include "base/text.h"
#include "shell/code.h"
#include "shell/names.h"

namespace clawgate::shell {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool done() const { return rest_.empty(); }
  char peek() const { return done() ? '\0' : rest_[0]; }
  char next() { return take(1).empty() ? '\0' : *(rest_.data() - 1); }
  std::string_view name() { return take(name_size(rest_)); }
  std::string_view skip(std::string_view any) { return take(rest_.find_first_not_of(any)); }
  std::string_view until(std::string_view any) { return take(rest_.find_first_of(any)); }

  // Moves past the closer. A pattern's brackets may hold it.
  std::string_view delimited(char closer, bool is_pattern) {
    const std::string_view start = rest_;
    while (!done() && peek() != closer) {
      const char c = next();
      if (c == '\\') next();
      if (c == '[' && is_pattern) skip_brackets();
    }
    const std::string_view inside = start.substr(0, start.size() - rest_.size());
    is_broken_ |= done();
    next();
    return inside;
  }

  bool is_broken() const { return is_broken_; }

 private:
  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_brackets() {
    if (peek() == '^') next();
    if (peek() == ']') next();
    while (!done() && peek() != ']') {
      if (next() == '[' && std::string_view(":.=").contains(peek())) {
        until("]");
        next();
      }
    }
  }

  std::string_view rest_;
  bool is_broken_ = false;
};

void skip_sed_addresses(Scanner& sed) {
  for (;;) {
    sed.skip(" \t\r\n;0123456789$,~+!{}");
    if (sed.peek() != '/' && sed.peek() != '\\') return;
    if (sed.peek() == '\\') sed.next();
    sed.delimited(sed.next(), true);
    sed.skip("IM");
  }
}

// Perl runs what is in `@{[ ]}`, `${\ }`, `(?{ })` and an index.
bool may_interpolate_code(std::string_view text) {
  for (size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    const std::string_view rest = text.substr(at + 1);
    if (text[at] == '(' && matches_any("[?*]{*|[?][?]{*", rest.substr(0, 3))) return true;
    if (text[at] != '$' && text[at] != '@') continue;
    const bool is_group = matches_any("{[0-9]}", rest.substr(0, 3));
    const size_t end = rest.find_first_of("[{");
    if (!is_group && end != std::string_view::npos && !has_any(rest.substr(0, end), " \n\\,;\"") &&
        (end == name_size(rest) || !is_digit(rest[0]))) {
      return true;
    }
  }
  return false;
}

CodeEffects beyond_sight(std::string reason) {
  return {.effects = {{ActionType::unknown, {}, std::move(reason)}}};
}

}  // namespace

// Sed runs nothing of a script that has a mistake, but opens its `w` files while reading it.
CodeEffects effects_of_sed(std::string_view script) {
  CodeEffects found;
  Scanner sed(script);
  for (skip_sed_addresses(sed); !sed.done(); skip_sed_addresses(sed)) {
    char command = sed.next();
    if (command == 's' || command == 'y') {
      const char delimiter = sed.next();
      sed.delimited(delimiter, command == 's');
      sed.delimited(delimiter, false);
      sed.skip("gpiImM0123456789 \t");
      command = sed.peek() == 'e' || sed.peek() == 'w' ? sed.next() : 'p';
    }
    if (command == 'e') return beyond_sight("has sed run a command");
    if (std::string_view("rRwW").contains(command)) {
      const Access access = command == 'r' || command == 'R' ? Access::read : Access::write;
      found.paths.push_back({access, std::string(trim(sed.until("\n")))});
    } else if (std::string_view("aic").contains(command)) {
      sed.delimited('\n', false);
    } else if (command == '#') {
      sed.until("\n");
    } else if (std::string_view(":btTv").contains(command)) {
      sed.skip(" \t");
      sed.until(" \t\n;}");
    }
  }
  return found;
}

std::string_view perl_after_plain_edits(std::string_view code) {
  for (Scanner perl(code);;) {
    perl.skip(" \t\r\n;.");
    const std::string_view rest = perl.rest();
    const std::string_view name = perl.name();
    if (is_one_of(name, {"print", "next", "if", "unless"})) continue;
    const char opener = perl.next();
    const bool is_pattern = name.empty() ? opener == '/' : is_one_of(name, {"s", "m"});
    if (!is_pattern || !std::string_view("/|#!~,@:%{").contains(opener)) return rest;
    const char closer = opener == '{' ? '}' : opener;
    std::string inside(perl.delimited(closer, false));
    if (name == "s" && opener == '{' && perl.next() != '{') return rest;
    if (name == "s") inside.append(" ").append(perl.delimited(closer, false));
    const bool nests = opener == '{' && replace_all(inside, "\\{", "").contains('{');
    if (perl.is_broken() || nests || perl.name().contains('e') || may_interpolate_code(inside))
      return rest;
    // After a pattern, a slash divides.
    perl.skip(" \t\r\n");
    if (perl.peek() == '/') return perl.rest();
  }
}

CodeEffects effects_of_awk(std::string_view program) {
  CodeEffects found;
  Scanner awk(program);
  bool after_value = false;
  bool redirects = false;
  size_t open = 0;
  std::string_view statement;
  while (awk.skip(" \t"), !awk.done()) {
    const std::string_view name = awk.name();
    const char sign = name.empty() ? awk.next() : '\0';
    if (is_one_of(name, {"system", "ARGV"}) || sign == '@')
      return beyond_sight("has awk run a command");
    if (name == "ENVIRON")
      found.effects.push_back({ActionType::secret_read, {}, "reads the environment"});
    if (sign == '|' && awk.next() != '|') return beyond_sight("has awk run a command");
    if (is_one_of(name, {"print", "printf", "getline"})) statement = name, open = 0;
    if (sign == '"') {
      const std::string_view text = awk.delimited('"', false);
      if (redirects)
        found.paths.push_back(
            {statement == "getline" ? Access::read : Access::write, std::string(text)});
      awk.skip(" \t");
      if (redirects && (text.contains('\\') || text.starts_with("/inet") ||
                        !std::string_view(";})\n\0", 5).contains(awk.peek()))) {
        return beyond_sight("has awk use a file that is only known when it runs");
      }
    } else if (redirects && sign != '>') {
      return beyond_sight("has awk use a file that is only known when it runs");
    } else if (sign == '/' && !after_value) {
      awk.delimited('/', true);
    } else if (sign == '#') {
      awk.until("\n");
    }
    open += sign == '(' ? 1 : sign == ')' && open > 0 ? -1 : 0;
    if (sign == ';' || sign == '}') statement = {};
    redirects = open == 0 && !statement.empty() && sign == (statement == "getline" ? '<' : '>');
    after_value =
        (!name.empty() && !name.starts_with("print")) || std::string_view(")]\"").contains(sign) ||
        ((sign == '+' || sign == '-') && after_value && awk.peek() == sign && awk.next() != 0);
  }
  // Whether a slash divides or starts a pattern can be misjudged, so this does not depend on it.
  if (awk.is_broken() || replace_all(program, " ", "").contains("system(")) {
    return beyond_sight("gives awk a program that cannot be followed");
  }
  return found;
}

}  // namespace clawgate::shell
