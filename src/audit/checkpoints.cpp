#include "audit/checkpoints.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "audit/audit_log.h"
#include "audit/chain.h"
#include "base/clock.h"
#include "base/crypto.h"
#include "base/text.h"
#include "store/key_store.h"

namespace clawgate {
namespace {

constexpr int kCheckpointFormat = 1;
constexpr size_t kSignatureSize = 64;
constexpr size_t kLargestCheckpointsFile = 1024 * limits::kMiB;

using Ed25519Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Signing = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

const unsigned char* unsigned_bytes(const std::string& bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

Ed25519Key private_key(const Secret& seed) {
  return {EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, unsigned_bytes(seed.expose()),
                                       seed.expose().size()),
          EVP_PKEY_free};
}

std::string signed_text(const Json& checkpoint) {
  return fmt::format("clawgate-checkpoint {} {} {} {}", checkpoint["v"].dump(),
                     checkpoint["seq"].dump(), checkpoint["hash"].text(),
                     checkpoint["timestamp"].text());
}

std::string signature_of(const std::string& text, const Ed25519Key& key) {
  const Signing signing(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::string signature(kSignatureSize, '\0');
  size_t size = signature.size();
  if (EVP_DigestSignInit(signing.get(), nullptr, nullptr, nullptr, key.get()) != 1 ||
      EVP_DigestSign(signing.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     unsigned_bytes(text), text.size()) != 1)
    throw Failure("cannot sign a checkpoint");
  return signature;
}

bool is_signed_by(const Json& checkpoint, const Ed25519Key& key) {
  const Signing signing(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  const std::string text = signed_text(checkpoint);
  const std::string signature = from_base64(checkpoint["signature"].text()).value_or("");
  return EVP_DigestVerifyInit(signing.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
         EVP_DigestVerify(signing.get(), unsigned_bytes(signature), signature.size(),
                          unsigned_bytes(text), text.size()) == 1;
}

}  // namespace

std::string checkpoints_path(const std::string& state_folder) {
  return state_folder + "/audit.checkpoints";
}

CheckpointSigner::CheckpointSigner(Database& database)
    : state_folder_(database.state_folder()),
      seed_(KeyStore(database).random_key("checkpoint.key")) {}

std::string CheckpointSigner::public_key_pem() const {
  const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_PUBKEY(buffer.get(), private_key(seed_).get());
  char* text = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(buffer.get(), &text));
  return {text, size};
}

std::string CheckpointSigner::checkpoint() {
  const Anchor head = LockedAnchor(state_folder_).read().value_or(Anchor());
  if (head.sequence == last_sequence_) return last_line_;
  // A checkpoint of a line that a power cut then took would look like tampering.
  AuditLog(state_folder_).sync();
  Json checkpoint = Json::object({{"v", kCheckpointFormat},
                                  {"seq", head.sequence},
                                  {"hash", head.hash},
                                  {"timestamp", timestamp_text(now())}});
  checkpoint.set("signature", to_base64(signature_of(signed_text(checkpoint), private_key(seed_))));
  const std::string path = checkpoints_path(state_folder_);
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  const off_t size = lseek(file.get(), 0, SEEK_END);
  if (const auto written = write_all(file.get(), checkpoint.line() + "\n"); !written) {
    std::ignore = ftruncate(file.get(), size);
    throw Failure("cannot write {}: {}", path, written.error().message);
  }
  last_sequence_ = head.sequence;
  return last_line_ = checkpoint.line();
}

ChainReport verify_checkpoints(const std::string& log_folder, int64_t from,
                               const std::string& checkpoints_file,
                               const std::string& public_key_pem) {
  const std::string pem(without_bom(public_key_pem));
  const Buffer buffer(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const Ed25519Key key(PEM_read_bio_PUBKEY(buffer.get(), nullptr, nullptr, nullptr), EVP_PKEY_free);
  if (!key) throw Failure("this is not a public key; `clawgate log public-key` prints one");

  const std::string text = or_throw(read_file(checkpoints_file, kLargestCheckpointsFile));
  SignedHashes hashes;
  size_t number = 0;
  for (const std::string_view line : split(without_bom(text), '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const Json checkpoint = Json::parse(std::string(line)).value_or(Json());
    if (checkpoint["v"].integer() != kCheckpointFormat || !is_signed_by(checkpoint, key)) {
      return {.faults = {fmt::format("{}:{}: this is not a checkpoint signed by that key",
                                     checkpoints_file, number)}};
    }
    hashes.emplace(checkpoint["seq"].integer().value_or(0), checkpoint["hash"].text());
  }
  if (hashes.empty()) return {.faults = {checkpoints_file + " holds no checkpoint"}};
  return verify_chain(log_folder, from, hashes);
}

}  // namespace clawgate
