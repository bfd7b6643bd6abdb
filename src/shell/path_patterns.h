// The lists of rules/shell/paths.yaml, matched against paths that may hold globs themselves.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clawgate::shell {

// A normal path in lower case, since some file systems ignore case.
class PathNames {
 public:
  PathNames(std::string_view path, std::string_view home);

  // Whether the path is, or lies below, an entry of the list.
  bool is_in(std::string_view list) const { return matches(list, Relation::below); }
  bool is_exactly(std::string_view list) const { return matches(list, Relation::same); }
  // Whether an entry of the list lies below the path.
  bool holds(std::string_view list) const { return matches(list, Relation::above); }

  bool is_in_path(std::string_view path) const;
  bool holds_path(std::string_view path) const;

 private:
  enum class Relation { same, below, above };
  using Names = std::vector<std::string>;

  bool matches(std::string_view list, Relation relation) const;
  bool matches_from(size_t start, const Names& pattern, Relation relation) const;

  Names names_;
  bool has_globs_;
  // How many leading names make up a home folder; zero when the path is in none.
  size_t home_size_ = 0;
};

}  // namespace clawgate::shell
