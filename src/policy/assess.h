// Gathers the facts and decides, under the policy and under every .clawgate.yaml from the action's
// folder upwards. It needs no store and no network, so a hook can call it.
#pragma once

#include <vector>

#include "policy/facts.h"

namespace clawgate {

// An error comes out as a denial. Where the executor will resolve the action's handles, the rules
// judge the result, `opened`.
Decision assess(const Policy& policy, const Surroundings& surroundings, const Action& action,
                const ToolOrigin& origin = {}, const Action* opened = nullptr);

// Throws Failure when one of them cannot be read.
std::vector<Policy> project_policies(const std::string& folder);

}  // namespace clawgate
