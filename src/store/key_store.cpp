#include "store/key_store.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/crypto.h"
#include "base/file_stamp.h"
#include "base/files.h"

namespace clawgate {
namespace {

constexpr int kRandomKeyFormat = 1;
constexpr size_t kRandomKeySize = 32;

std::string text_or_empty(const std::string& path) {
  return path_exists(path) ? or_throw(read_file(path)) : "";
}

std::string update_file(const std::string& folder, const std::string& name,
                        const std::function<std::string(const std::string&)>& change) {
  or_throw(make_private_folder(folder));
  const FileDescriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  const std::string before = text_or_empty(folder + "/" + name);
  std::string after = change(before);
  if (after != before) or_throw(replace_file(folder + "/" + name, after));
  return after;
}

}  // namespace

std::string read_or_make_file(const std::string& state_folder, const std::string& name,
                              const std::function<std::string()>& make) {
  return update_file(state_folder, name,
                     [&](const std::string& text) { return text.empty() ? make() : text; });
}

std::string KeyStore::read(const std::string& name) {
  if (!database_.is_shared()) return text_or_empty(database_.state_folder() + "/" + name);
  const auto row = database_.row("SELECT contents FROM shared_keys WHERE name = ?", {name});
  return row ? (*row)["contents"].text() : "";
}

std::string KeyStore::stamp(const std::string& name) {
  return database_.is_shared() ? sha256(read(name))
                               : file_stamp(database_.state_folder() + "/" + name);
}

std::string KeyStore::update(const std::string& name,
                             const std::function<std::string(const std::string&)>& change) {
  if (!database_.is_shared()) return update_file(database_.state_folder(), name, change);
  std::string after;
  database_.transaction([&] {
    after = change(read(name));
    database_.run(
        "INSERT INTO shared_keys (name, contents) VALUES (?, ?) "
        "ON CONFLICT (name) DO UPDATE SET contents = excluded.contents",
        {name, after});
  });
  return after;
}

std::string KeyStore::read_or_make(const std::string& name,
                                   const std::function<std::string()>& make) {
  if (std::string text = read(name); !text.empty()) return text;
  return update(name, [&](const std::string& text) { return text.empty() ? make() : text; });
}

Secret KeyStore::random_key(const std::string& name) {
  const auto make = [] {
    const std::string key = to_base64(random_bytes(kRandomKeySize));
    return Json::object({{"v", kRandomKeyFormat}, {"key", key}}).line() + "\n";
  };
  const Json stored = Json::parse(read_or_make(name, make)).value_or(Json());
  const Secret key(from_base64(stored["key"].text()).value_or(""));
  if (stored["v"].integer() != kRandomKeyFormat || key.expose().size() != kRandomKeySize)
    throw Failure("the key {} is damaged or from a newer Clawgate; restore it from a backup", name);
  return in_use(key);
}

Secret KeyStore::in_use(const Secret& stored) {
  if (!database_.is_shared()) return stored;
  const Secret secret(environment("CLAWGATE_KEY_SECRET").value_or(""));
  // A replica with another secret would silently fail to read what the others wrote.
  const std::string mark = secret.empty() ? "none" : to_hex(hmac_sha256(secret, "key secret"));
  if (read_or_make("key-secret.mark", [&] { return std::string(mark); }) != mark) {
    throw Failure(
        "CLAWGATE_KEY_SECRET differs from the one that this store was first used with; give every "
        "replica and command the same one");
  }
  return secret.empty() ? stored : Secret(hmac_sha256(secret, stored.expose()));
}

}  // namespace clawgate
