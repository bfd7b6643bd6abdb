// Signed statements of the chain's head. Whoever holds the public key can tell that the log up to a
// checkpoint is the one that the gateway wrote. docs/audit-log.md gives the format.
#pragma once

#include <string>

#include "audit/verify.h"
#include "store/database.h"

namespace clawgate {

std::string checkpoints_path(const std::string& state_folder);

class CheckpointSigner {
 public:
  explicit CheckpointSigner(Database& database);

  std::string public_key_pem() const;
  // Adds a checkpoint of the head to the state folder's file, unless this signer has just done so,
  // and gives its line. Empty for an empty log.
  std::string checkpoint();

 private:
  std::string state_folder_;
  Secret seed_;
  int64_t last_sequence_ = 0;
  std::string last_line_;
};

// Checks the chain and each checkpoint in `checkpoints_file`. It needs only the log's files.
ChainReport verify_checkpoints(const std::string& log_folder, int64_t from,
                               const std::string& checkpoints_file,
                               const std::string& public_key_pem);

}  // namespace clawgate
