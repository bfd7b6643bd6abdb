// A made-up machine, on which nothing is a link and nothing needs to exist.
#pragma once

#include <string>

#include "shell/paths.h"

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

}  // namespace clawgate::shell
