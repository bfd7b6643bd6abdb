// Splits shell text into words, redirections and operators the way bash does.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "shell/syntax.h"

namespace clawgate::shell {

struct Token {
  // An operator or reserved word; empty for a word or a redirection.
  std::string_view symbol;
  Span span;
  std::optional<Word> word;
  // One for a redirection. A token that closes a compound command holds all that follow it.
  std::vector<Redirect> redirects;
  // After an odd number of `!`.
  bool negated = false;
};

Node parse_tokens(std::vector<Token> tokens, size_t depth);

// Throws Failure on text that is not valid shell.
class Lexer {
 public:
  Lexer(std::string_view text, size_t depth);

  std::vector<Token> tokens(bool until_parenthesis = false);

 private:
  struct PendingDocument {
    std::string delimiter;
    bool quoted;
    bool strips_tabs;
    std::shared_ptr<Word> body;
  };
  class Level;

  // lexer.cpp
  char peek();
  bool take(std::string_view expected);
  void skip_blanks();
  std::string_view take_operator();
  std::optional<Redirect> take_redirect();
  Redirect here_document(int descriptor, bool strips_tabs);
  void read_documents(bool in_substitution);
  void add_word(std::vector<Token>& tokens, Token token);
  void add_test_words(std::vector<Token>& tokens);

  // lexer_words.cpp
  Word word();
  void add_expanding_text(Word& word, char closer);
  bool add_expansion(Word& word, bool quoted);
  bool add_quoted(Word& word);
  void add_dollar(Word& word, bool quoted);
  Piece substitution(Piece::Kind kind, bool quoted);
  Piece backticks(bool quoted);
  Piece braced_variable(bool quoted);
  Piece array();
  Word enclosed(char opener, char closer, bool quoted);
  std::optional<Piece> take_arithmetic();

  std::string_view text_;
  size_t at_ = 0;
  size_t depth_;
  size_t token_count_ = 0;
  std::vector<PendingDocument> pending_;
};

// Counts one level of nesting for as long as it lives.
class Lexer::Level {
 public:
  explicit Level(Lexer& lexer);
  Level(const Level&) = delete;
  ~Level() { --lexer_.depth_; }

 private:
  Lexer& lexer_;
};

// What $'...', `echo -e` and `printf` make of backslashes.
std::string with_escapes_decoded(std::string_view text);

}  // namespace clawgate::shell
