// Gathers the facts and decides, under the policy, the agent's own, and every .clawgate.yaml from
// the action's folder upwards. It needs no store and no network, so a hook can call it.
#pragma once

#include <vector>

#include "policy/facts.h"

namespace clawgate {

// An error comes out as a denial. Where the executor will resolve the action's handles, the rules
// judge the result, `opened`.
Decision assess(const Policy& policy, const Surroundings& surroundings, const Action& action,
                const ToolOrigin& origin = {}, const Action* opened = nullptr,
                const std::string& agent = "");

// The agent's policy and the projects'. Throws Failure when one of them cannot be read.
std::vector<Policy> tightening_policies(const Policy& policy, const std::string& agent,
                                        const std::string& folder);

}  // namespace clawgate
