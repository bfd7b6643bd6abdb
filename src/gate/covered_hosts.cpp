#include "gate/covered_hosts.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "approvals/grants.h"
#include "base/text.h"
#include "policy/facts.h"
#include "policy/url.h"

namespace clawgate {
namespace {

constexpr Millis kCoverTime = 2 * kMinute;

std::string cover_subject(const std::string& host) {
  return fmt::format("requests to {}, which an approved command names", host);
}

// Of "https://HOST/x", "user@HOST:x" or "HOST".
std::optional<std::string> host_in(std::string_view remote) {
  if (const size_t mark = remote.find("://"); mark != std::string_view::npos)
    remote.remove_prefix(mark + 3);
  remote = remote.substr(0, remote.find('/'));
  remote.remove_prefix(remote.find('@') + 1);
  const auto place = parse_authority(
      remote.substr(0, remote.find(':', remote.starts_with('[') ? remote.find(']') : 0)));
  return place ? std::optional(place->host) : std::nullopt;
}

// The URLs of the remotes that git's words name, or else of `origin`.
std::vector<std::string> git_remote_urls(const std::vector<std::string>& words,
                                         std::string folder) {
  while (folder != "/" && !std::filesystem::is_regular_file(folder + "/.git/config"))
    folder = parent_of(folder);
  const std::string config = read_file(folder + "/.git/config").value_or("");
  std::map<std::string, std::vector<std::string>> remotes;
  std::string remote;
  for (std::string_view line : split(config, '\n')) {
    line = trim(line);
    if (line.starts_with('['))
      remote = glob_matches("[remote \"*\"]", line) ? split(line, '"')[1] : "";
    const std::string_view key = trim(line.substr(0, line.find('=')));
    if (!remote.empty() && (key == "url" || key == "pushurl"))
      remotes[remote].emplace_back(trim(line.substr(line.find('=') + 1)));
  }
  const auto named =
      std::ranges::find_if(words, [&](const std::string& word) { return remotes.contains(word); });
  return remotes[named == words.end() ? "origin" : *named];
}

std::set<std::string> hosts_named_by(const Facts& facts, const std::string& cwd) {
  std::set<std::string> hosts;
  for (const auto& parts : facts.command_parts) {
    for (const shell::Part& part : parts) {
      std::vector<std::string> named = part.hosts;
      const bool pushes = part.words && part.words->size() > 1 && (*part.words)[0] == "git" &&
                          (*part.words)[1] == "push";
      if (pushes && named.empty()) named = git_remote_urls(*part.words, cwd);
      for (const std::string& text : named) {
        if (const auto host = host_in(text)) hosts.insert(*host);
      }
    }
  }
  return hosts;
}

}  // namespace

Task<> cover_named_hosts(GateState& state, const Request& request) {
  const Facts facts = gather_facts(*state.policy.get(), state.surroundings, request.action);
  for (const std::string& host :
       hosts_named_by(facts, real_path(request.action.cwd, state.surroundings.cwd))) {
    Approval approval;
    approval.agent = request.caller.agent;
    approval.session = request.caller.session;
    approval.grant_subject = cover_subject(host);
    co_await offload([&] {
      Grants(state.database).add(approval, {.session_only = true, .duration = kCoverTime});
    });
  }
}

Decision lifted_if_covered(GateState& state, const Request& request, Decision decision) {
  if (decision.tier != Tier::prompt || !request.transfer) return decision;
  const auto place = parse_web_address(request.action.url);
  if (!place) return decision;
  Decision covered = decision;
  covered.grant_subject = cover_subject(place->host);
  covered = Grants(state.database).lift(request.caller, std::move(covered));
  return covered.tier == Tier::allow ? covered : decision;
}

}  // namespace clawgate
