// A made-up machine, on which nothing is a link and nothing needs to exist.
#pragma once

#include <string>

#include "shell/classify.h"

namespace clawgate::shell {

inline Surroundings made_up_machine() {
  return {.cwd = "/home/user/app",
          .project = "/home/user/app",
          .home = "/home/user",
          .scratch = {"/tmp"},
          .own_files = {"/opt/gate/policy.yaml"},
          .own_state = {"/opt/gate/state"}};
}

// "filesystem_delete+wipe"
inline std::string types_of(const Effect& effect) {
  std::string text(name_of(effect.type));
  return effect.also ? text.append("+").append(name_of(*effect.also)) : text;
}

inline Effect gravest_effect(std::string_view line,
                             const Surroundings& around = made_up_machine()) {
  std::optional<Effect> gravest;
  for (const Part& part : classify(line, around)) {
    if (!part.incidental && (!gravest || part.effect.gravest() > gravest->gravest()))
      gravest = part.effect;
  }
  return gravest.value();
}

}  // namespace clawgate::shell
