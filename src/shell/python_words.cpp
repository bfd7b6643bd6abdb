#include "base/text.h"
#include "shell/code.h"
#include "shell/names.h"

namespace clawgate::shell {
namespace {

struct PythonToken {
  enum class Kind { name, string, sign } kind;
  std::string text;
};

class PythonReader {
 public:
  explicit PythonReader(std::string_view code) : rest_(code) {}

  std::vector<PythonToken> tokens() {
    while (!rest_.empty()) {
      const char c = rest_[0];
      if (c == '#') {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else if (c == '"' || c == '\'') {
        read_string("");
      } else if (const size_t size = name_size(rest_); size > 0) {
        const std::string name(take(size));
        const bool is_prefix = matches_any("[rbfut]|[rbft][rbft]", lowercase(name));
        if (is_prefix && (rest_.starts_with('"') || rest_.starts_with('\''))) {
          read_string(lowercase(name));
        } else {
          add_name(name);
        }
      } else if (c == '\\') {
        take(2);
      } else if (take(1); c != ' ' && c != '\t' && c != '\f') {
        add_sign(c);
      }
    }
    return std::move(tokens_);
  }

 private:
  using Kind = PythonToken::Kind;

  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool last_is(Kind kind) const { return !tokens_.empty() && tokens_.back().kind == kind; }

  void add_sign(char c) {
    // Python folds some letters beyond ASCII into plain ones, so they can spell any name.
    const bool is_letter = static_cast<unsigned char>(c) >= 0xca && c != '\xe2';
    if (is_letter) return add_name("__folded__");
    if (c == '.' && last_is(Kind::name) && !is_one_of(tokens_.back().text, {"from", "import"})) {
      tokens_.back().text += '.';
    } else if (c == '.') {
      tokens_.push_back({Kind::name, "."});
    } else if (c != '+' || !last_is(Kind::string)) {
      tokens_.push_back({Kind::sign, {c == '\r' ? '\n' : c}});
    }
  }

  void add_name(const std::string& name) {
    if (last_is(Kind::name) && tokens_.back().text.ends_with('.') && name != "import") {
      tokens_.back().text += name;
    } else {
      tokens_.push_back({Kind::name, name});
    }
  }

  void read_string(std::string_view prefix) {
    const std::string triple(3, rest_[0]);
    const std::string_view quote = take(rest_.starts_with(triple) ? 3 : 1);
    size_t end = 0;
    size_t open = 0;
    std::string fields;
    const bool has_fields = has_any(prefix, "ft");
    while (end < rest_.size() && (open > 0 || !rest_.substr(end).starts_with(quote))) {
      const char c = rest_[end];
      if (has_fields && open == 0 && rest_.substr(end).starts_with("{{"))
        ++end;
      else if (has_fields && c == '{')
        ++open;
      else if (open > 0 && c == '}')
        --open, fields += ' ';
      else if (open > 0)
        fields += c;
      end += c == '\\' && !rest_.substr(end + 1).starts_with('{') ? 2 : 1;
    }
    const std::string_view content = take(end);
    take(quote.size());
    if (last_is(Kind::string)) {
      tokens_.back().text += content;
    } else {
      tokens_.push_back({Kind::string, std::string(content)});
    }
    // The fields are code. Without their quotes and comments, nothing in them can hide.
    std::ranges::replace_if(fields, [](char c) { return c == '"' || c == '\'' || c == '#'; }, ' ');
    for (PythonToken& token : PythonReader(fields).tokens()) tokens_.push_back(std::move(token));
  }

  std::string_view rest_;
  std::vector<PythonToken> tokens_;
};

}  // namespace

CodeWords words_of_python(std::string_view code) {
  const std::vector<PythonToken> tokens = PythonReader(code).tokens();
  CodeWords words;
  // Inside an import statement: the module after `from` with its dot, or nothing.
  std::optional<std::string> importing;
  size_t open = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const auto& [kind, text] = tokens[i];
    const auto text_at = [&](size_t at) {
      const bool is_code = at < tokens.size() && tokens[at].kind != PythonToken::Kind::string;
      return is_code ? std::string_view(tokens[at].text) : "\"";
    };
    if (kind == PythonToken::Kind::string) {
      words.strings.push_back(text);
    } else if (kind == PythonToken::Kind::sign) {
      open += text == "(" ? 1 : text == ")" && open > 0 ? -1 : 0;
      if (text == ";" || (text == "\n" && open == 0)) importing.reset();
      if (text == "*" && importing) words.names.push_back(*importing + "everything");
    } else if (text == "from" && text_at(i + 2) == "import") {
      importing = tokens[++i].text + ".";
      open = 0;
      ++i;
    } else if (text == "import") {
      importing = "";
      open = 0;
    } else if (importing) {
      if (text == "as" || text_at(i - 1) == "as") continue;
      words.names.push_back("import." + *importing + text);
      if (!importing->empty() || text_at(i + 1) == "as") words.names.push_back(*importing + text);
    } else if (text_at(i - 1) != "def" && (text_at(i + 1) != "=" || text_at(i + 2) == "=")) {
      if (matches_any("__import__|*import_module", text) && text_at(i + 1) == "(" &&
          text_at(i + 3) == ")" && tokens[i + 2].kind == PythonToken::Kind::string &&
          !tokens[i + 2].text.contains('\\')) {
        words.names.push_back("import." + tokens[i + 2].text);
        words.names.push_back(tokens[i + 2].text);
        continue;
      }
      // `getattr(x, "name")` is `x.name`.
      if (text == "getattr" && text_at(i + 3) == "," && i + 4 < tokens.size() &&
          text_at(i + 4) == "\"") {
        words.names.push_back("." + tokens[i + 4].text);
      }
      words.names.push_back(text_at(i + 1) == "[" ? text + ".item" : text);
    }
  }
  return words;
}

}  // namespace clawgate::shell
