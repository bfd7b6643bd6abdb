// Checks that no line of the log was changed, removed or moved.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clawgate {

struct ChainReport {
  int64_t lines = 0;
  // Damage that no crash explains.
  std::vector<std::string> faults;
  // Crashes that were, or will be, recovered from.
  std::vector<std::string> notes;
};

// Lines before the sequence number `from` are not checked, and may be absent.
ChainReport verify_chain(const std::string& state_folder, int64_t from = 1);

}  // namespace clawgate
