// Reads the `http` section.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "policy/policy_reader.h"
#include "policy/url.h"

namespace clawgate {
namespace {

constexpr std::string_view kMethods[] = {"*",     "GET",      "HEAD",      "POST",    "PUT",
                                         "PATCH", "DELETE",   "OPTIONS",   "CONNECT", "TRACE",
                                         "QUERY", "PROPFIND", "PROPPATCH", "MKCOL",   "COPY",
                                         "MOVE",  "LOCK",     "UNLOCK",    "REPORT"};

HostRule read_host_key(std::string_view key, const Yaml& node) {
  if (key.contains('/')) {
    reject(node,
           "write only HOST or HOST:PORT here, and a path below it, as in \"GET /v1/*\": allow");
  }
  if (key.ends_with(":*")) key.remove_suffix(2);
  // A letter stands in for `*`, so that a glob is checked as a name is.
  const auto place = parse_authority(replace_all(key, "*", "x"));
  if (!place)
    reject(node, fmt::format("'{}' is not HOST or HOST:PORT: {}", key, place.error().message));
  if (!key.contains('*')) return {.host = place->host, .port = place->port};

  std::string glob = lowercase(key.substr(0, key.find(':')));
  if (glob.ends_with('.')) glob.pop_back();
  if (glob != "*" && glob.substr(glob.rfind('.') + 1).contains('*')) {
    reject(node, fmt::format("'{}' would match names that anyone can register; end it with a "
                             "domain, or list each address",
                             key));
  }
  return {.host = std::move(glob), .port = place->port};
}

// "METHOD", "/PATH" or "METHOD /PATH".
RequestRule read_request_rule(std::string_view key, const Yaml& node) {
  const size_t slash = std::min(key.find('/'), key.size());
  RequestRule rule{.method = uppercase(trim(key.substr(0, slash))),
                   .path = slash == key.size() ? "*" : std::string(trim(key.substr(slash))),
                   .tier = read_tier(node)};
  if (rule.method.empty()) rule.method = "*";
  if (std::ranges::count(kMethods, rule.method) == 0)
    reject_unknown(node, "method", rule.method, kMethods);
  if (rule.path.contains('?'))
    reject(node, "a rule sees the path without its query; remove the part from '?'");
  return rule;
}

}  // namespace

void read_http(const Yaml& section, const PolicyReader& reader) {
  const Yaml* hosts = Fields(section, {"hosts"})["hosts"];
  if (hosts == nullptr) return;
  std::set<std::string> seen;
  for (const auto& [key, node] : read_map(*hosts)) {
    HostRule rule = read_host_key(trim(key), node);
    if (node.kind != Yaml::Kind::map) rule.requests.push_back(read_request_rule("*", node));
    for (const auto& [request, tier] : node.entries)
      rule.requests.push_back(read_request_rule(request, tier));
    const std::string name = rule.port ? fmt::format("{}:{}", rule.host, *rule.port) : rule.host;
    if (!seen.insert(name).second)
      reject(node, fmt::format("{} is listed twice; keep one of them", name));
    reader.policy.hosts[name] = std::move(rule);
  }
}

}  // namespace clawgate
