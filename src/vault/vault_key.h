// The key that sealed values are encrypted with, in the state folder's vault.key.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "base/secret.h"

namespace clawgate {

// The file is read, or made, on first use. Throws Failure when it is damaged.
class VaultKey {
 public:
  explicit VaultKey(std::string state_folder) : folder_(std::move(state_folder)) {}

  // The result opens only with the same `binding`.
  std::string encrypt(const Secret& value, std::string_view binding);
  std::optional<Secret> decrypt(std::string_view text, std::string_view binding);
  // Equal for equal bytes, and of no help in guessing them.
  std::string fingerprint(std::string_view bytes);

 private:
  void load();

  std::string folder_;
  std::once_flag loaded_;
  Secret cipher_key_;
  Secret hash_key_;
};

}  // namespace clawgate
