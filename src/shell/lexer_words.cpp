#include <charconv>

#include "base/error.h"
#include "base/text.h"
#include "shell/lexer.h"
#include "shell/limits.h"
#include "shell/names.h"

namespace clawgate::shell {
namespace {

void add_text(Word& word, std::string_view text, bool quoted) {
  if (word.empty() || word.back().kind != Piece::Kind::text || word.back().quoted != quoted) {
    word.push_back({.quoted = quoted});
  }
  word.back().text += text;
}

bool is_special_variable(char c) {
  return is_digit(c) || std::string_view("@*#?-$!").contains(c);
}

// Reads up to `digits` digits at `at`, and moves past them.
std::optional<unsigned> take_number(std::string_view text, size_t& at, size_t digits, int base) {
  const std::string_view part = text.substr(at, digits);
  unsigned value = 0;
  const char* end = std::from_chars(part.begin(), part.end(), value, base).ptr;
  if (end == part.begin()) return std::nullopt;
  at += end - part.begin();
  return value;
}

}  // namespace

std::string with_escapes_decoded(std::string_view text) {
  constexpr std::string_view kLetters = "abeEfnrtv\\'\"?";
  constexpr std::string_view kMeanings = "\a\b\033\033\f\n\r\t\v\\'\"?";
  std::string decoded;
  for (size_t at = 0; at < text.size();) {
    if (const char first = text[at++]; first != '\\' || at == text.size()) {
      decoded += first;
    } else if (const auto octal = take_number(text, at, 3, 8)) {
      decoded += static_cast<char>(*octal);
    } else if (const char c = text[at++]; kLetters.contains(c)) {
      decoded += kMeanings[kLetters.find(c)];
    } else if (c == 'c' && at < text.size()) {
      decoded += static_cast<char>(text[at++] & 0x1f);
    } else if (const size_t digits = c == 'x'   ? 2
                                     : c == 'u' ? 4
                                     : c == 'U' ? 8
                                                : 0;
               const auto code = take_number(text, at, digits, 16)) {
      append_code_point(decoded, std::min(*code, 0x10ffffU));
    } else {
      decoded += {'\\', c};
    }
  }
  return decoded;
}

std::string_view plain_text(const Word& word) {
  const bool plain = word.size() == 1 && word[0].kind == Piece::Kind::text && !word[0].quoted;
  return plain ? std::string_view(word[0].text) : std::string_view();
}

Word Lexer::word() {
  Word word;
  for (char c = peek(); c != '\0'; c = peek()) {
    if (take("<(")) {
      word.push_back(substitution(Piece::Kind::from_process, false));
    } else if (take(">(")) {
      word.push_back(substitution(Piece::Kind::to_process, false));
    } else if (plain_text(word).ends_with('=') && name_size(plain_text(word)) > 0 && take("(")) {
      word.push_back(array());
    } else if (std::string_view(" \t\n;&|<>()").contains(c)) {
      break;
    } else if (!add_quoted(word) && !add_expansion(word, false)) {
      add_text(word, text_.substr(at_++, 1), false);
    }
  }
  if (word.empty()) throw Failure("a word is missing");
  return word;
}

bool Lexer::add_quoted(Word& word) {
  if (take("\\")) {
    add_text(word, at_ < text_.size() ? text_.substr(at_++, 1) : "\\", true);
  } else if (take("\"") || take("$\"")) {
    add_expanding_text(word, '"');
  } else if (const bool decodes = take("$'"); decodes || take("'")) {
    const size_t start = at_;
    while (at_ < text_.size() && text_[at_] != '\'') at_ += decodes && text_[at_] == '\\' ? 2 : 1;
    if (at_ >= text_.size()) throw Failure("a quote is not closed");
    const std::string_view inside = text_.substr(start, at_++ - start);
    const std::string text = decodes ? with_escapes_decoded(inside) : std::string(inside);
    add_text(word, text.substr(0, text.find('\0')), true);
  } else {
    return false;
  }
  return true;
}

// The inside of double quotes, or with no closer a here-document.
void Lexer::add_expanding_text(Word& word, char closer) {
  const size_t pieces = word.size();
  for (char c = peek(); c != closer; c = peek()) {
    if (c == '\0') throw Failure("a quote is not closed");
    if (add_expansion(word, true)) continue;
    const char next = at_ + 1 < text_.size() ? text_[at_ + 1] : ' ';
    if (c == '\\' && (next == '$' || next == '`' || next == '\\' || next == closer)) ++at_;
    add_text(word, text_.substr(at_++, 1), true);
  }
  if (word.size() == pieces) add_text(word, "", true);
  if (closer != '\0') ++at_;
}

bool Lexer::add_expansion(Word& word, bool quoted) {
  if (take("`")) {
    word.push_back(backticks(quoted));
  } else if (take("$")) {
    add_dollar(word, quoted);
  } else {
    return false;
  }
  if (++token_count_ > limits::kCommandTokens) throw Failure("it has too many words");
  return true;
}

void Lexer::add_dollar(Word& word, bool quoted) {
  Piece variable{.kind = Piece::Kind::variable, .quoted = quoted};
  if (auto sum = take_arithmetic()) {
    word.push_back(std::move(*sum));
  } else if (take("[")) {
    word.push_back({.kind = Piece::Kind::arithmetic, .inner = {enclosed('[', ']', true)}});
  } else if (take("(")) {
    word.push_back(substitution(Piece::Kind::command, quoted));
  } else if (take("{")) {
    word.push_back(braced_variable(quoted));
  } else if (is_special_variable(peek())) {
    variable.text = text_[at_++];
    word.push_back(std::move(variable));
  } else if (is_name_character(peek())) {
    while (is_name_character(peek())) variable.text += text_[at_++];
    word.push_back(std::move(variable));
  } else {
    add_text(word, "$", quoted);
  }
}

Piece Lexer::substitution(Piece::Kind kind, bool quoted) {
  auto outer_documents = std::exchange(pending_, {});
  auto body = std::make_shared<Node>(parse_tokens(tokens(true), depth_));
  if (!pending_.empty()) throw Failure("a here-document has no body");
  pending_ = std::move(outer_documents);
  return {.kind = kind, .quoted = quoted, .body = std::move(body)};
}

Piece Lexer::backticks(bool quoted) {
  const size_t start = at_;
  std::string inside;
  for (char c = peek(); c != '`'; c = peek()) {
    if (c == '\0') throw Failure("a backtick is not closed");
    const char next = at_ + 1 < text_.size() ? text_[at_ + 1] : ' ';
    // Whether bash drops this backslash depends on the quotes around the backticks.
    if (c == '\\' && next == '"') throw Failure("a quote is escaped inside backticks");
    if (c == '\\' && (next == '$' || next == '`' || next == '\\')) ++at_;
    inside += text_[at_++];
  }
  ++at_;
  auto body = std::make_shared<Node>(parse_line(inside, depth_ + 1));
  body->span = {start, at_ - 1};
  return {.kind = Piece::Kind::command, .quoted = quoted, .text = "`", .body = std::move(body)};
}

Piece Lexer::braced_variable(bool quoted) {
  Piece piece{.kind = Piece::Kind::variable, .quoted = quoted};
  if (take("#")) piece.operation = "length";
  if (take("!")) piece.operation = "indirect";
  while (is_name_character(peek())) piece.text += text_[at_++];
  if (piece.text.empty() && is_special_variable(peek())) piece.text = text_[at_++];
  // Newer shells run a command in ${ ...; }, and zsh runs text given flags such as ${(e)x}.
  if (piece.text.empty() && peek() != '}') throw Failure("a variable has no name");
  std::optional<Word> index;
  if (take("[")) {
    index = enclosed('[', ']', true);
    const bool plain = index->size() == 1 && index->front().kind == Piece::Kind::text;
    piece.index = plain ? index->front().text : "?";
  }
  if (take("@P")) throw Failure("a variable is expanded as a prompt, which can run commands");
  for (const std::string_view operation : {":-", ":=", ":?", "##", "#", "%%", "%", "="}) {
    if (piece.operation.empty() && take(operation)) piece.operation = operation;
  }
  if (piece.operation.empty() && peek() != '}') piece.operation = "?";
  piece.inner.push_back(enclosed('\0', '}', quoted));
  if (index) piece.inner.push_back(std::move(*index));
  return piece;
}

Piece Lexer::array() {
  const Level level(*this);
  Piece piece{.kind = Piece::Kind::array};
  for (skip_blanks(); !take(")"); skip_blanks()) {
    if (!take("\n")) piece.inner.push_back(word());
  }
  return piece;
}

// Up to the closer that matches an opener already taken.
Word Lexer::enclosed(char opener, char closer, bool quoted) {
  const Level level(*this);
  Word word;
  size_t open = 0;
  for (char c = peek(); c != closer || open > 0; c = peek()) {
    if (c == '\0') throw Failure("a bracket is not closed");
    const size_t start = at_;
    if (!quoted && (take("<(") || take(">("))) throw Failure("a process hides in a variable");
    if (add_quoted(word)) {
      // Here single quotes may be ordinary characters, and what is between them may run.
      const std::string_view inside = text_.substr(start, at_ - start);
      const bool single = c == '\'' || inside.starts_with("$'");
      if (quoted && single && (has_any(inside.substr(1), "$`\"\\") || inside.contains(closer))) {
        throw Failure("its quotes can be read in two ways");
      }
    } else if (!add_expansion(word, quoted)) {
      open += c == opener ? 1 : c == closer ? -1 : 0;
      add_text(word, text_.substr(at_++, 1), quoted);
    }
  }
  ++at_;
  return word;
}

std::optional<Piece> Lexer::take_arithmetic() {
  const size_t start = at_;
  if (!take("((")) return std::nullopt;
  Word expression = enclosed('(', ')', true);
  if (take(")")) return Piece{.kind = Piece::Kind::arithmetic, .inner = {std::move(expression)}};
  // It was a subshell in a subshell. Reading it again counts as more words, to bound the time.
  token_count_ += at_ - start;
  at_ = start;
  return std::nullopt;
}

}  // namespace clawgate::shell
