// What the policy says of one action, and why.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/json.h"

namespace clawgate {

// From the most lenient to the strictest. A rule can say `vouched`; a decision never does.
enum class Tier { allow, vouched, prompt, deny };

std::string_view name_of(Tier tier);

// A tier, and the "FILE:LINE" that gave it.
struct TierRule {
  Tier tier = Tier::deny;
  std::string where;
};

struct Limit {
  // Calls with one key share one count for each agent.
  std::string key;
  int64_t count = 0;
  Millis window = 0;
};

// In the reason of a vouchable decision, until vouch() says more.
inline constexpr std::string_view kNotVouchedFor = "is not vouched for, so it needs approval";

struct Decision {
  // What a rule decides. `what` completes "<what> is allowed".
  static Decision by_rule(const TierRule& rule, std::string type, std::string_view what);
  // A denial by Clawgate itself, with one of the codes in rules/denials.yaml.
  static Decision refusal(std::string code, std::string reason);

  // This decision turned into a denial, with its type and rule kept.
  Decision denied(std::string denial_code, std::string denial_reason) const;
  bool blocks() const { return tier == Tier::deny && enforced; }
  bool asks() const { return tier == Tier::prompt && enforced; }

  Json to_json() const;
  // The agent's copies have a coarse reason and a next step, and no rule.
  Json json_for_agent() const;
  std::string text_for_agent() const;

  Tier tier = Tier::deny;
  std::string type = "unknown";
  // For the operator only.
  std::string reason;
  std::string rule;
  // Why it was denied, as a key of rules/denials.yaml.
  std::string code = "policy_denied";
  // Replaces the code's coarse reason. It must be safe for the agent to read.
  std::string agent_reason;
  // The policy's own next step, and the tool to use in place of this one.
  std::string hint;
  std::string instead;
  // What a grant for this decision would cover, in words. Equal words are the same grant.
  std::string grant_subject;
  std::vector<Limit> limits;
  // False in observe mode: the decision is logged, and the action goes ahead.
  bool enforced = true;
  // What an approval's card shows beside the reason: `marks`, each a risky `text` in a command and
  // `why`, and `destinations`, each an `argument`, its `value`, its `origin` and if it is
  // `vouched`.
  Json evidence;
  // It asks only because of `vouched` rules, so vouch() may lift it; and vouch() has done so.
  bool vouchable = false;
  bool vouched = false;
};

// The first wins a tie. The limits of both apply.
Decision stricter(Decision first, Decision second);

}  // namespace clawgate
