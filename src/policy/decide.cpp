#include "policy/decide.h"

#include "policy/tool_rules.h"

namespace clawgate {
namespace {

Decision decide_by_default(const Policy& policy, const Action& action) {
  Decision decision =
      Decision::by_rule(policy.default_tier, "unknown", "no rule covers it, so by default it");
  decision.grant_subject = "exactly: " + action.summary();
  return decision;
}

Decision decide_by_rules(const Policy& policy, const Facts& facts, const Action& action) {
  switch (action.kind) {
    case Action::Kind::tool: return decide_tool(policy, facts, action.tool, &action.arguments);
    case Action::Kind::command:
    case Action::Kind::http: break;
  }
  return decide_by_default(policy, action);
}

}  // namespace

Decision decide(const Policy& policy, const Facts& facts, const Action& action) {
  Decision decision =
      facts.own_path_named.empty()
          ? decide_by_rules(policy, facts, action)
          : Decision::refusal("own_files", "it names Clawgate's own " + facts.own_path_named);
  // Even an observed agent must not rewrite the policy or the log.
  decision.enforced = !policy.observe || decision.code == "own_files";
  return decision;
}

bool may_be_called(const Policy& policy, const std::string& tool, const ToolOrigin& origin) {
  const Facts facts{.origin = origin.own_name.empty() ? origin_by_prefix(policy, tool) : origin};
  return policy.observe || decide_tool(policy, facts, tool, nullptr).tier != Tier::deny;
}

}  // namespace clawgate
