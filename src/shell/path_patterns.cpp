#include "shell/path_patterns.h"

#include <fnmatch.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "shell/rule_files.h"

namespace clawgate::shell {
namespace {

struct PathPattern {
  enum class Start { root, home, anywhere } start;
  std::vector<std::string> names;
};

std::vector<std::string> names_in(std::string_view path) {
  std::vector<std::string> names;
  for (const std::string_view name : split(path, '/')) {
    if (!name.empty()) names.push_back(lowercase(name));
  }
  return names;
}

PathPattern path_pattern(std::string_view text) {
  if (text.starts_with('~')) return {PathPattern::Start::home, names_in(text.substr(1))};
  if (text.starts_with('/')) return {PathPattern::Start::root, names_in(text)};
  return {PathPattern::Start::anywhere, names_in(text)};
}

const std::vector<PathPattern>& path_patterns(std::string_view list) {
  static const auto lists = [] {
    std::map<std::string, std::vector<PathPattern>, std::less<>> parsed;
    for (const auto& [name, entries] : parse_shell_rule_file("paths.yaml").entries) {
      for (const Yaml& entry : entries.items) parsed[name].push_back(path_pattern(entry.text));
    }
    return parsed;
  }();
  return lists.find(list)->second;
}

size_t first_wildcard(const std::string& name) {
  return name.find_first_of("*?[");
}

bool may_be_named(const std::string& name, const std::string& pattern) {
  return glob_matches(pattern, name) || (first_wildcard(name) != std::string::npos &&
                                         fnmatch(name.c_str(), pattern.c_str(), FNM_PERIOD) == 0);
}

}  // namespace

PathNames::PathNames(std::string_view path, std::string_view home) : names_(names_in(path)) {
  for (const Names& folder : {names_in(home), Names{"home", "*"}, {"users", "*"}, {"root"}}) {
    if (!matches_from(0, folder, Relation::below)) continue;
    home_size_ = folder.size();
    break;
  }
}

bool PathNames::is_in_path(std::string_view path) const {
  return matches_from(0, names_in(path), Relation::below);
}

bool PathNames::holds_path(std::string_view path) const {
  return matches_from(0, names_in(path), Relation::above);
}

bool PathNames::matches_from(size_t start, const Names& pattern, Relation relation) const {
  const size_t size = names_.size() - start;
  if (relation != Relation::above && size < pattern.size()) return false;
  if (relation != Relation::below && size > pattern.size()) return false;
  for (size_t i = 0; i < std::min(size, pattern.size()); ++i) {
    if (!may_be_named(names_[start + i], pattern[i])) return false;
  }
  return true;
}

bool PathNames::matches(std::string_view list, Relation relation) const {
  return std::ranges::any_of(path_patterns(list), [&](const PathPattern& pattern) {
    if (pattern.start == PathPattern::Start::root) return matches_from(0, pattern.names, relation);
    if (pattern.start == PathPattern::Start::home) {
      return home_size_ != 0 && matches_from(home_size_, pattern.names, relation);
    }
    for (size_t start = 0; start < names_.size(); ++start) {
      // `*` and `*.json` could be any file; that is no reason to take them for this one.
      const std::string& name = names_[start];
      const bool aimed = first_wildcard(name) != 0 || glob_matches(pattern.names[0], name);
      if (aimed && matches_from(start, pattern.names, relation)) return true;
    }
    return false;
  });
}

}  // namespace clawgate::shell
