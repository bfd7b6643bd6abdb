#include "shell/lexer.h"

#include "base/error.h"
#include "base/text.h"
#include "shell/limits.h"
#include "shell/names.h"

namespace clawgate::shell {
namespace {

constexpr std::string_view kReservedWords[] = {"if",   "then", "elif",   "else",    "fi", "for",
                                               "do",   "done", "while",  "until",   "{",  "}",
                                               "case", "esac", "select", "function"};

// Whether the last tokens are `keyword` and one word.
bool follows_name_after(const std::vector<Token>& tokens, std::string_view keyword) {
  return tokens.size() >= 2 && tokens.back().word && tokens[tokens.size() - 2].symbol == keyword;
}

bool starts_command(const std::vector<Token>& tokens) {
  if (tokens.empty() || follows_name_after(tokens, "function")) return true;
  return !is_one_of(tokens.back().symbol, {"", "for", "select", "case", "in", "function"});
}

bool ends_compound(const std::vector<Token>& tokens) {
  return !tokens.empty() && is_one_of(tokens.back().symbol, {")", "}", "done", "fi", "esac"});
}

bool ends_in_continuation(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

}  // namespace

Lexer::Level::Level(Lexer& lexer) : lexer_(lexer) {
  if (++lexer.depth_ > limits::kCommandNesting) throw Failure("it is nested too deeply");
}

Lexer::Lexer(std::string_view text, size_t depth) : text_(text), depth_(depth) {}

// Bash drops a backslash and a line break wherever they stand, even inside a word or an operator.
char Lexer::peek() {
  while (text_.substr(at_).starts_with("\\\n")) at_ += 2;
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool Lexer::take(std::string_view expected) {
  const size_t start = at_;
  for (const char c : expected) {
    if (peek() != c) {
      at_ = start;
      return false;
    }
    ++at_;
  }
  return true;
}

void Lexer::skip_blanks() {
  while (peek() == ' ' || peek() == '\t') ++at_;
  if (peek() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
}

std::string_view Lexer::take_operator() {
  for (const std::string_view symbol :
       {"\n", "&&", "||", "|&", ";;&", ";;", ";&", ";", "&", "|", "(", ")"}) {
    if (take(symbol)) return symbol;
  }
  return {};
}

std::optional<Redirect> Lexer::take_redirect() {
  using enum Redirect::Kind;
  const size_t start = at_;
  std::string digits;
  while (is_digit(peek()) && digits.size() < 4) digits += text_[at_++];
  const auto descriptor = [&](int usual) { return digits.empty() ? usual : std::stoi(digits); };
  if (take("<(") || take(">(")) {
    at_ = start;
    return std::nullopt;
  }
  static constexpr std::pair<std::string_view, Redirect::Kind> kOperators[] = {
      {"<<<", text},     {"<<-", text}, {"<<", text},    {"<>", append},
      {"<&", duplicate}, {"<", read},   {">>", append},  {">&", duplicate},
      {">|", write},     {">", write},  {"&>>", append}, {"&>", write}};
  for (const auto& [symbol, kind] : kOperators) {
    if ((symbol[0] == '&' && !digits.empty()) || !take(symbol)) continue;
    skip_blanks();
    if (symbol == "<<" || symbol == "<<-") return here_document(descriptor(0), symbol == "<<-");
    auto target = std::make_shared<Word>(word());
    if (kind == text) target->push_back({.quoted = true, .text = "\n"});
    return Redirect{kind, descriptor(symbol[0] == '<' ? 0 : 1), std::move(target)};
  }
  at_ = start;
  return std::nullopt;
}

Redirect Lexer::here_document(int descriptor, bool strips_tabs) {
  PendingDocument document{.strips_tabs = strips_tabs, .body = std::make_shared<Word>()};
  for (const Piece& piece : word()) {
    if (piece.kind != Piece::Kind::text) throw Failure("a here-document has an odd delimiter");
    document.delimiter += piece.text;
    document.quoted |= piece.quoted;
  }
  pending_.push_back(document);
  return {Redirect::Kind::text, descriptor, document.body};
}

void Lexer::read_documents(bool in_substitution) {
  for (const PendingDocument& document : std::exchange(pending_, {})) {
    std::string body;
    std::string line;
    while (at_ < text_.size()) {
      const size_t end = std::min(text_.find('\n', at_), text_.size());
      const std::string_view part = text_.substr(at_, end - at_);
      at_ = std::min(end + 1, text_.size());
      line += part;
      if (!document.quoted && ends_in_continuation(part) && at_ < text_.size()) {
        line.pop_back();
        continue;
      }
      if (document.strips_tabs) line.erase(0, line.find_first_not_of('\t'));
      if (line == document.delimiter) break;
      // Some versions of bash end the document here, and run the rest of the line.
      if (in_substitution && line.starts_with(document.delimiter) && line.contains(')')) {
        throw Failure("a here-document's delimiter is not alone on its line");
      }
      body += std::exchange(line, {}) + "\n";
    }
    if (document.quoted) {
      document.body->push_back({.quoted = true, .text = std::move(body)});
    } else {
      Lexer(body, depth_ + 1).add_expanding_text(*document.body, '\0');
    }
  }
}

// Between [[ and ]] operators compare and group; only the words matter.
void Lexer::add_test_words(std::vector<Token>& tokens) {
  while (plain_text(*tokens.back().word) != "]]") {
    skip_blanks();
    const size_t start = at_;
    if (take("<(") || take(">(") || peek() == ';') throw Failure("[[ is not closed");
    if (take("<") || take(">") || !take_operator().empty()) continue;
    Word operand = word();
    tokens.push_back({.span = {start, at_}, .word = std::move(operand)});
  }
}

void Lexer::add_word(std::vector<Token>& tokens, Token token) {
  const std::string_view text = plain_text(*token.word);
  const bool first = starts_command(tokens);
  const bool in_header = follows_name_after(tokens, "for") || follows_name_after(tokens, "case") ||
                         follows_name_after(tokens, "select");
  const bool opens_test = first && text == "[[";
  const auto* reserved = std::ranges::find(kReservedWords, text);
  if (in_header && text == "in") {
    token.symbol = "in";
  } else if ((first || in_header) && reserved != std::end(kReservedWords)) {
    token.symbol = *reserved;
  }
  if (!token.symbol.empty()) token.word.reset();
  tokens.push_back(std::move(token));
  if (opens_test) add_test_words(tokens);
}

std::vector<Token> Lexer::tokens(bool until_parenthesis) {
  const Level level(*this);
  std::vector<Token> tokens;
  size_t open = 0;
  bool negated = false;
  for (skip_blanks(); at_ < text_.size(); skip_blanks()) {
    if (++token_count_ > limits::kCommandTokens) throw Failure("it has too many words");
    const bool first = starts_command(tokens);
    if (first && take("! ")) {
      negated = !negated;
      continue;
    }
    if (first && !text_.substr(at_).starts_with("time -") && take("time ")) continue;

    Token token{.span = {at_, at_}, .negated = std::exchange(negated, false)};
    const bool may_count = first || tokens.back().symbol == "for";
    if (auto sum = may_count ? take_arithmetic() : std::nullopt) {
      if (first) tokens.push_back({.span = token.span, .word = Word{{.text = "let"}}});
      token.word = Word{std::move(*sum)};
    } else if (auto redirect = take_redirect()) {
      (ends_compound(tokens) ? tokens.back() : token).redirects.push_back(std::move(*redirect));
      if (token.redirects.empty()) continue;
    } else if (token.symbol = take_operator(); token.symbol.empty()) {
      token.word = word();
    }
    token.span.end = at_;

    if (token.symbol == "\n") read_documents(until_parenthesis);
    if (token.symbol == "(") ++open;
    if (token.symbol == ")" && until_parenthesis && open-- == 0) return tokens;
    if (token.word) {
      add_word(tokens, std::move(token));
    } else {
      tokens.push_back(std::move(token));
    }
  }
  if (until_parenthesis) throw Failure("a parenthesis is not closed");
  return tokens;
}

std::optional<std::vector<std::string>> literal_words(std::string_view command) {
  std::vector<Token> tokens;
  try {
    tokens = Lexer(command, 0).tokens();
  } catch (const Failure&) {
    return std::nullopt;
  }
  std::vector<std::string> words;
  for (const Token& token : tokens) {
    if (!token.word) return std::nullopt;
    words.emplace_back();
    for (const Piece& piece : *token.word) {
      if (piece.kind != Piece::Kind::text) return std::nullopt;
      words.back() += piece.text;
    }
  }
  return words.empty() ? std::nullopt : std::optional(std::move(words));
}

}  // namespace clawgate::shell
