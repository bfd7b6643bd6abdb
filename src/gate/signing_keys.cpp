#include "gate/signing_keys.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/file_stamp.h"
#include "base/files.h"
#include "base/json.h"

namespace clawgate {
namespace {

constexpr int kSigningKeysFormat = 1;

}  // namespace

SigningKeys::SigningKeys(std::string state_folder)
    : folder_(std::move(state_folder)), path_(folder_ + "/signing-keys.json") {}

void SigningKeys::load() {
  std::string stamp = file_stamp(path_);
  if (stamp == stamp_) return;
  keys_.clear();
  if (path_exists(path_)) {
    const Json file = Json::parse(or_throw(read_file(path_))).value_or(Json());
    if (file["v"].integer() != kSigningKeysFormat)
      throw Failure("{} is damaged or from a newer Clawgate; remove it to get a new key", path_);
    for (const Json& key : file["keys"].items()) {
      const Secret secret(from_base64(key["secret"].text()).value_or(""));
      if (!secret.empty()) keys_.push_back({key["id"].text(), secret});
    }
  }
  stamp_ = std::move(stamp);
}

void SigningKeys::add_key(size_t old_keys_kept, bool only_if_none) {
  or_throw(make_private_folder(folder_));
  const FileDescriptor lock(open(folder_.c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  load();
  if (only_if_none && !keys_.empty()) return;
  std::vector<SigningKey> keys{{random_hex(4), Secret(random_bytes(32))}};
  std::copy_n(keys_.begin(), std::min(keys_.size(), old_keys_kept), std::back_inserter(keys));
  Json file = Json::object({{"v", kSigningKeysFormat}});
  for (const auto& [id, secret] : keys)
    file.edit("keys").push(Json::object({{"id", id}, {"secret", to_base64(secret.expose())}}));
  or_throw(replace_file(path_, file.pretty() + "\n"));
  stamp_.clear();
  load();
}

const SigningKey& SigningKeys::current() {
  load();
  if (keys_.empty()) add_key(0, true);
  return keys_.front();
}

const SigningKey* SigningKeys::find(std::string_view id) {
  load();
  const auto found = std::ranges::find(keys_, id, &SigningKey::id);
  return found == keys_.end() ? nullptr : &*found;
}

const SigningKey& SigningKeys::rotate(bool revoke_old) {
  add_key(revoke_old ? 0 : 1, false);
  return keys_.front();
}

}  // namespace clawgate
