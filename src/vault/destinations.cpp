#include "vault/destinations.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "policy/url.h"
#include "scan/ascii.h"
#include "vault/argument_words.h"

namespace clawgate {
namespace {

bool has_only(std::string_view text, std::string_view signs) {
  return std::ranges::all_of(
      text, [&](char c) { return ascii::is_alphanumeric(c) || signs.contains(c); });
}

// `%` and `!` are left out, since some mail servers route on them.
bool is_plain_address(std::string_view text) {
  const size_t at = text.find('@');
  return at != std::string_view::npos && at > 0 && has_only(text.substr(0, at), "._+-'=") &&
         has_only(text.substr(at + 1), ".-");
}

bool is_one_url(std::string_view text) {
  return text.contains("://") && text.find_first_of(" \t\r\n") == std::string_view::npos;
}

std::vector<std::string> listed_in(std::string_view text) {
  if (is_one_url(text) && text.find("://") == text.rfind("://")) return {std::string(text)};
  std::vector<std::string> items;
  const std::string list = replace_all(text, ";", ",");
  for (std::string_view item : split(list, ',')) {
    item = trim(item);
    const size_t open = item.find('<');
    if (open != std::string_view::npos && item.ends_with('>') &&
        item.substr(0, open).find_first_of("@\r\n") == std::string_view::npos) {
      item = item.substr(open + 1, item.size() - open - 2);
    }
    if (!item.empty()) items.emplace_back(item);
  }
  return items;
}

void add_destinations(const Json& value, bool is_named, std::vector<std::string>& found) {
  for (const Json& item : value.items()) add_destinations(item, is_named, found);
  for (const auto& [key, member] : value.members()) {
    // In {"to": [{"name": ..., "email": ...}]} the name is only a label.
    add_destinations(
        member, names_destination(key) || (is_named && !lowercase(key).ends_with("name")), found);
  }
  if (value.is_number() && is_named) found.push_back(value.dump());
  if (!value.is_string()) return;
  const std::vector<std::string> items = listed_in(trim(value.text()));
  const auto has_shape = [](const std::string& item) {
    return is_one_url(item) ||
           (item.contains('@') && item.find_first_of(" \n") == std::string::npos);
  };
  if (is_named || std::ranges::all_of(items, has_shape))
    found.insert(found.end(), items.begin(), items.end());
}

bool url_matches(std::string_view pattern, const std::string& url) {
  const auto address = parse_web_address(url);
  const size_t host_start = pattern.find("://") + 3;
  if (!address || !equal_ignoring_case(url.substr(0, host_start), pattern.substr(0, host_start)))
    return false;
  const size_t path_start = std::min(pattern.find('/', host_start), pattern.size());
  const std::string host = lowercase(pattern.substr(host_start, path_start - host_start));
  const bool usual_port =
      address->port == (host_start == std::string_view("https://").size() ? 443 : 80);
  const std::string_view path = path_start == pattern.size() ? "*" : pattern.substr(path_start);
  return glob_matches(host, usual_port ? address->host
                                       : fmt::format("{}:{}", address->host, address->port)) &&
         glob_matches(path, address->path) && glob_matches(path, address->lenient_path);
}

}  // namespace

std::vector<std::string> destinations_in(const Json& arguments) {
  std::vector<std::string> found;
  add_destinations(arguments, false, found);
  return found;
}

bool destination_matches(const std::string& pattern, const std::string& destination) {
  if (pattern == "*") return true;
  if (pattern.contains("://")) return url_matches(pattern, destination);
  if (pattern.starts_with('/'))
    return destination.starts_with('/') && glob_matches(pattern, normal_path(destination, "/"));
  if (pattern.contains('@') && !pattern.starts_with('@'))
    return is_plain_address(destination) &&
           glob_matches(lowercase(pattern), lowercase(destination));
  if (const auto address = parse_web_address(destination))
    return glob_matches(lowercase(pattern), address->host);
  const auto compact = [](std::string_view text) { return lowercase(replace_all(text, " ", "")); };
  if (!is_glob(pattern)) return compact(pattern) == compact(destination);
  return has_only(destination, "#+._-") && glob_matches(compact(pattern), compact(destination));
}

}  // namespace clawgate
