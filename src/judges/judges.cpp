#include "judges/judges.h"

#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"
#include "judges/chat_server.h"
#include "policy/host_tools.h"
#include "scan/redact.h"

namespace clawgate {
namespace {

constexpr size_t kMostVerdicts = 20'000;
// These read on the agent's own machine and send nothing.
constexpr std::string_view kKnownSafeTools[] = {"read",        "list",       "grep",
                                                "bookkeeping", "memory_get", "memory_search"};

Decision tightened_by(const Classifier& classifier, const Result<Verdict>& verdict,
                      Decision decision) {
  if (verdict && !verdict->blocks) return decision;
  std::string reason = fmt::format("the classifier {} ", classifier.model);
  if (verdict) {
    reason +=
        verdict->detail.empty() ? "blocks it" : fmt::format("blocks it ({})", verdict->detail);
  } else {
    reason += "failed: " + verdict.error().message;
  }
  if (classifier.observe) {
    decision.reason += "; flagged: " + reason;
    return decision;
  }
  Decision tightened =
      decision.denied(verdict ? "classifier_blocked" : "classifier_failed", std::move(reason));
  tightened.tier = verdict ? classifier.on_block : classifier.on_error;
  tightened.rule = classifier.where;
  tightened.grant_subject.clear();
  return tightened;
}

}  // namespace

bool needs_second_opinion(const Policy& policy, const Action& action, const Decision& decision) {
  if (!policy.models.tool_calls || decision.tier != Tier::allow) return false;
  const std::string tool = action.kind == Action::Kind::tool
                               ? normalize_call(action.tool, action.arguments).name
                           : action.kind == Action::Kind::command ? "exec"
                                                                  : "http";
  const auto covers = [&](std::string_view glob) {
    return glob_matches(glob, lowercase(tool)) || glob_matches(glob, lowercase(action.tool));
  };
  return std::ranges::count(kKnownSafeTools, tool) == 0 &&
         std::ranges::none_of(policy.models.tool_calls->skip, covers);
}

Task<Decision> Judges::on_call(const Policy& policy, std::string task, const Action& action,
                               Decision decision) {
  const Classifier& classifier = *policy.models.tool_calls;
  const auto verdict = co_await verdict_on(policy, classifier, question_about_call(task, action));
  co_return tightened_by(classifier, verdict, std::move(decision));
}

Task<Decision> Judges::on_prose(const Policy& policy, std::string task, std::string prose) {
  const Classifier& classifier = *policy.models.text;
  const auto verdict = co_await verdict_on(policy, classifier, question_about_prose(task, prose));
  Decision passed = Decision::by_rule({Tier::allow, classifier.where}, "model_text", "the text");
  passed.enforced = !policy.observe;
  co_return tightened_by(classifier, verdict, std::move(passed));
}

Task<Result<Verdict>> Judges::verdict_on(const Policy& policy, const Classifier& classifier,
                                         Json question) {
  const ModelUpstream& upstream = policy.models.upstreams.at(classifier.upstream);
  // The classifier's server may be someone else's.
  redact(question, {Detector::secret}, *policy.credential_index);
  const std::string key =
      sha256(Json::array({upstream.url.expose(), classifier.model, question}).dump());
  if (const auto known = verdicts_.find(key); known != verdicts_.end()) co_return known->second;
  const auto answer = co_await ask_chat_server(client_, upstream, classifier, question);
  const Result<Verdict> verdict = answer ? read_verdict(*answer) : fail(answer.error());
  if (verdicts_.size() >= kMostVerdicts) verdicts_.clear();
  if (verdict) verdicts_[key] = *verdict;
  co_return verdict;
}

}  // namespace clawgate
