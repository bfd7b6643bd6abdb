#include <tree_sitter/api.h>

#include <span>

#include "base/error.h"
#include "shell/lexer.h"
#include "shell/limits.h"
#include "shell/names.h"

extern "C" const TSLanguage* tree_sitter_bash();

namespace clawgate::shell {
namespace {

using Branches = std::span<const TSNode>;

std::string_view type_of(TSNode node) {
  return ts_node_type(node);
}

std::vector<TSNode> children_of(TSNode node) {
  std::vector<TSNode> children;
  TSTreeCursor cursor = ts_tree_cursor_new(node);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    children.push_back(ts_tree_cursor_current_node(&cursor));
  }
  ts_tree_cursor_delete(&cursor);
  return children;
}

// Commands and the operators between them, in order. A long list is a deep tree, hence the stack.
std::vector<TSNode> flattened(Branches branches) {
  std::vector<TSNode> flat;
  std::vector<TSNode> stack(branches.rbegin(), branches.rend());
  while (!stack.empty()) {
    const TSNode node = stack.back();
    stack.pop_back();
    if (is_one_of(type_of(node), {"list", "pipeline"})) {
      const auto children = children_of(node);
      stack.insert(stack.end(), children.rbegin(), children.rend());
    } else {
      flat.push_back(node);
    }
  }
  return flat;
}

size_t position_of(Branches branches, std::initializer_list<std::string_view> types) {
  return std::ranges::find_if(branches, [&](TSNode n) { return is_one_of(type_of(n), types); }) -
         branches.begin();
}

// Tree-sitter is given the line's outline, in which every word and redirection is a `w`.
class TreeBuilder {
 public:
  TreeBuilder(std::vector<Token> tokens, size_t depth) : tokens_(std::move(tokens)), depth_(depth) {
    std::string_view before = ";";
    for (const Token& token : tokens_) {
      std::string_view symbol = token.symbol.empty() ? "w" : token.symbol;
      // The grammar sometimes takes a line break for a blank.
      if (symbol == "\n" && before != ")") {
        symbol = is_one_of(before, {"w", "}", "done", "fi", "esac"}) ? ";" : "";
      }
      if (!symbol.empty()) before = symbol;
      offsets_.push_back(outline_.size());
      outline_.append(symbol).append(" ");
    }
  }

  Node build() {
    thread_local const std::unique_ptr<TSParser, void (*)(TSParser*)> parser(ts_parser_new(),
                                                                             ts_parser_delete);
    // This also forgets a parse that was given up.
    ts_parser_set_language(parser.get(), tree_sitter_bash());
    const TSInput input{.payload = &outline_, .read = read_outline};
    // Recovering from errors is slow, and of no use here.
    const TSParseOptions options{.progress_callback = [](TSParseState* s) { return s->has_error; }};
    const std::unique_ptr<TSTree, void (*)(TSTree*)> tree(
        ts_parser_parse_with_options(parser.get(), nullptr, input, options), ts_tree_delete);
    if (!tree || ts_node_has_error(ts_tree_root_node(tree.get()))) throw invalid();
    Node root = sequence(children_of(ts_tree_root_node(tree.get())));
    const auto left_over = [](const Token& t) { return t.word || !t.redirects.empty(); };
    if (std::ranges::any_of(tokens_, left_over)) throw invalid();
    return root;
  }

 private:
  static Failure invalid() { return Failure("it is not valid shell"); }

  static const char* read_outline(void* payload, uint32_t at, TSPoint /*point*/, uint32_t* size) {
    const auto& outline = *static_cast<const std::string*>(payload);
    *size = at < outline.size() ? outline.size() - at : 0;
    return outline.data() + std::min<size_t>(at, outline.size());
  }

  std::span<Token> tokens_of(TSNode node) {
    const auto first = std::ranges::lower_bound(offsets_, ts_node_start_byte(node));
    const auto last = std::ranges::lower_bound(offsets_, ts_node_end_byte(node));
    if (first >= last) throw invalid();
    return std::span(tokens_).subspan(first - offsets_.begin(), last - first);
  }

  static void take_redirects(Token& token, Node& into) {
    for (Redirect& redirect : std::exchange(token.redirects, {})) {
      into.redirects.push_back(std::move(redirect));
    }
  }

  void take_words(Branches branches, Node& into) {
    for (const TSNode branch : branches) {
      if (!ts_node_is_named(branch)) continue;
      for (Token& token : tokens_of(branch)) {
        if (!token.symbol.empty()) throw invalid();
        if (token.word) into.words.push_back(*std::exchange(token.word, std::nullopt));
        take_redirects(token, into);
      }
    }
  }

  static Node around(Node::Kind kind, Node child) {
    Node node{.kind = kind, .span = child.span};
    node.children.push_back(std::move(child));
    return node;
  }

  Node sequence(Branches branches) {
    Node all;
    // Where the commands since the last `;` or `&` begin.
    size_t chain = 0;
    std::string_view joint = ";";
    for (const TSNode branch : flattened(branches)) {
      if (!ts_node_is_named(branch)) {
        joint = type_of(branch);
        if (joint == "&") move_to_background(all, chain);
        continue;
      }
      Node next = statement(branch);
      if (joint == "|" || joint == "|&") {
        add_to_pipeline(all.children.back(), std::move(next));
      } else {
        if (joint == "&&") next.when = Node::When::after_success;
        if (joint == "||") next.when = Node::When::after_failure;
        if (next.when == Node::When::always) chain = all.children.size();
        all.children.push_back(std::move(next));
      }
      joint = ";";
    }
    return all;
  }

  static void add_to_pipeline(Node& last, Node next) {
    if (last.kind != Node::Kind::pipeline) {
      const Node::When when = last.when;
      last = around(Node::Kind::pipeline, std::move(last));
      last.when = when;
    }
    last.children.push_back(std::move(next));
  }

  static void move_to_background(Node& all, size_t from) {
    Node chain;
    for (Node& node : std::span(all.children).subspan(from)) {
      chain.children.push_back(std::move(node));
    }
    all.children.resize(from);
    all.children.push_back(around(Node::Kind::subshell, std::move(chain)));
  }

  Node statement(TSNode branch) {
    if (++depth_ > limits::kCommandNesting) throw Failure("it is nested too deeply");
    const std::span<Token> tokens = tokens_of(branch);
    Node node = shape_of(branch);
    node.span = {tokens.front().span.begin, tokens.back().span.end};
    node.negated = tokens.front().negated;
    take_redirects(tokens.back(), node);
    --depth_;
    return node;
  }

  Node shape_of(TSNode tree) {
    using Kind = Node::Kind;
    const std::string_view type = type_of(tree);
    const std::vector<TSNode> children = children_of(tree);
    const Branches inside = Branches(children).first(children.size() - 1);
    Node node;
    if (type == "command") {
      node.kind = Kind::command;
      take_words(children, node);
    } else if (type == "compound_statement" || type == "do_group") {
      node = sequence(children);
    } else if (type == "subshell") {
      node = around(Kind::subshell, sequence(children));
    } else if (type == "if_statement") {
      node = conditional(children, Branches(children).subspan(first_alternative(children)));
    } else if (type == "while_statement") {
      node = around(Kind::loop, sequence(inside));
      node.children.push_back(statement(children.back()));
    } else if (type == "for_statement" || type == "function_definition") {
      node = around(type == "for_statement" ? Kind::for_each : Kind::function,
                    statement(children.back()));
      take_words(inside, node);
      if (node.words.empty()) throw invalid();
    } else if (type == "case_statement") {
      node = cases(children);
    } else {
      throw invalid();
    }
    return node;
  }

  static size_t first_alternative(Branches branches) {
    return position_of(branches, {"elif_clause", "else_clause", "fi"});
  }

  Node conditional(Branches clause, Branches alternatives) {
    if (++depth_ > limits::kCommandNesting) throw Failure("it is nested too deeply");
    const size_t then = position_of(clause, {"then"});
    Node node = around(Node::Kind::branch, sequence(clause.first(then)));
    node.children.push_back(sequence(clause.first(first_alternative(clause)).subspan(then)));
    const std::vector<TSNode> next = children_of(alternatives.front());
    if (type_of(alternatives.front()) == "elif_clause") {
      node.children.push_back(conditional(next, alternatives.subspan(1)));
    } else {
      node.children.push_back(sequence(next));
    }
    --depth_;
    return node;
  }

  Node cases(Branches branches) {
    Node node{.kind = Node::Kind::choice};
    take_words(branches.first(position_of(branches, {"in"})), node);
    for (const TSNode branch : branches) {
      if (type_of(branch) != "case_item") continue;
      const std::vector<TSNode> arm = children_of(branch);
      const size_t body = position_of(arm, {")"});
      take_words(Branches(arm).first(body), node);
      node.children.push_back(sequence(Branches(arm).subspan(body)));
    }
    return node;
  }

  std::vector<Token> tokens_;
  size_t depth_;
  std::string outline_;
  std::vector<size_t> offsets_;
};

}  // namespace

Node parse_tokens(std::vector<Token> tokens, size_t depth) {
  return TreeBuilder(std::move(tokens), depth).build();
}

Node parse_line(std::string_view text, size_t depth) {
  if (text.size() > limits::kCommandLine) throw Failure("it is too long");
  if (text.contains('\0')) throw Failure("it holds a NUL byte");
  return parse_tokens(Lexer(text, depth).tokens(), depth);
}

}  // namespace clawgate::shell
