#include "policy/decision.h"

#include "base/embedded.h"
#include "base/yaml.h"

namespace clawgate {

std::span<const EmbeddedFile> denial_files();

namespace {

struct Advice {
  std::string reason;
  std::string next_step;
};

Advice advice_for(const Decision& decision) {
  if (decision.tier == Tier::allow) return {"allowed", ""};
  static const Yaml kTexts = or_throw(Yaml::parse(denial_files()[0].bytes, "denials.yaml"));
  const Yaml* texts = kTexts.find(decision.tier == Tier::deny ? decision.code : "needs_approval");
  if (texts == nullptr) texts = kTexts.find("policy_denied");
  Advice advice{decision.agent_reason.empty() ? texts->items[0].text : decision.agent_reason,
                decision.hint.empty() ? texts->items[1].text : decision.hint};
  if (decision.tier == Tier::deny && !decision.instead.empty()) {
    const std::string use = fmt::format("Use the tool {} instead.", decision.instead);
    advice.next_step = decision.hint.empty() ? use : decision.hint + " " + use;
  }
  return advice;
}

}  // namespace

std::string_view name_of(Tier tier) {
  constexpr std::string_view kNames[] = {"allow", "vouched", "prompt", "deny"};
  return kNames[static_cast<size_t>(tier)];
}

Decision Decision::by_rule(const TierRule& rule, std::string type, std::string_view what) {
  constexpr std::string_view kVerdicts[] = {"is allowed", kNotVouchedFor, "needs approval",
                                            "is denied"};
  return {.tier = rule.tier == Tier::vouched ? Tier::prompt : rule.tier,
          .type = std::move(type),
          .reason = fmt::format("{} {}", what, kVerdicts[static_cast<size_t>(rule.tier)]),
          .rule = rule.where,
          .vouchable = rule.tier == Tier::vouched};
}

Decision Decision::refusal(std::string code, std::string reason) {
  return {.reason = std::move(reason), .rule = "builtin:" + code, .code = std::move(code)};
}

Decision Decision::denied(std::string denial_code, std::string denial_reason) const {
  Decision denial = *this;
  denial.tier = Tier::deny;
  denial.vouchable = false;
  denial.code = std::move(denial_code);
  denial.reason = std::move(denial_reason);
  denial.agent_reason.clear();
  return denial;
}

Json Decision::to_json() const {
  Json json = json_for_agent();
  json.set("reason", reason).set("rule", rule);
  if (!enforced) json.set("enforced", false);
  return json;
}

Json Decision::json_for_agent() const {
  Advice advice = advice_for(*this);
  Json json = Json::object({{"tier", name_of(tier)},
                            {"type", type},
                            {"reason", std::move(advice.reason)},
                            {"hint", std::move(advice.next_step)}});
  if (tier == Tier::deny) json.set("code", code);
  if (tier == Tier::deny && !instead.empty()) json.set("instead", instead);
  return json;
}

std::string Decision::text_for_agent() const {
  const Advice advice = advice_for(*this);
  const bool failed =
      code == "server_unavailable" || code == "outcome_unknown" || code == "result_withheld";
  return fmt::format("Clawgate {} this call ({}): {}. Next step: {}",
                     failed ? "could not complete" : "denied",
                     tier == Tier::deny ? code : "needs_approval", advice.reason, advice.next_step);
}

Decision stricter(Decision first, Decision second) {
  if (std::pair(second.tier, !second.vouchable) > std::pair(first.tier, !first.vouchable))
    std::swap(first, second);
  first.limits.insert(first.limits.end(), second.limits.begin(), second.limits.end());
  return first;
}

}  // namespace clawgate
