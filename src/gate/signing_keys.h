// The keys that sign authorizations, in the state folder's signing-keys.json. A rotation by another
// process is seen at the next use.
#pragma once

#include <string>
#include <vector>

#include "base/secret.h"

namespace clawgate {

struct SigningKey {
  std::string id;
  Secret secret;
};

class SigningKeys {
 public:
  explicit SigningKeys(std::string state_folder);

  // Made on first use.
  const SigningKey& current();
  const SigningKey* find(std::string_view id);
  // The key before stays valid for the authorizations that it signed, unless `revoke_old`.
  const SigningKey& rotate(bool revoke_old);

 private:
  void load();
  void add_key(size_t old_keys_kept, bool only_if_none);

  std::string folder_;
  std::string path_;
  std::string stamp_;
  // Newest first.
  std::vector<SigningKey> keys_;
};

}  // namespace clawgate
