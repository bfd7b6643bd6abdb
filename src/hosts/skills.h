// Skills: folders of instructions that a host offers to its model.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace clawgate {

struct Skill {
  std::string name;
  std::string description;
  std::string folder;
  // The SHA-256 of each file, by its path in the folder.
  Json digests;
};

// Of two skills with one name, that in the earlier root counts. Throws Failure for one that cannot
// be read, since it could stand in for one that is trusted.
std::vector<Skill> skills_under(const std::vector<std::string>& roots);

}  // namespace clawgate
