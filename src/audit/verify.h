// Checks that no line of the log was changed, removed or moved.
#pragma once

#include <cstdint>
#include <map>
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

// The hash that a line must have, by its sequence number.
using SignedHashes = std::multimap<int64_t, std::string>;

// Lines before the sequence number `from` are not checked, and may be absent. Signed hashes
// stand in for the anchor, which whoever can edit the log can edit too.
ChainReport verify_chain(const std::string& state_folder, int64_t from = 1,
                         const SignedHashes& signed_hashes = {});

}  // namespace clawgate
