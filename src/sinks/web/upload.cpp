#include "sinks/web/upload.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "base/crypto.h"

namespace clawgate {

Upload::Upload(const std::string& folder) : hash_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  std::string name = folder + "/upload-XXXXXX";
  file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_) throw Failure("cannot keep an upload in {}: {}", folder, system_error_text());
  unlink(name.c_str());
  EVP_DigestInit(hash_.get(), EVP_sha256());
}

void Upload::append(std::string_view bytes) {
  or_throw(write_all(file_.get(), bytes));
  EVP_DigestUpdate(hash_.get(), bytes.data(), bytes.size());
  size_ += bytes.size();
}

std::string Upload::describe() {
  std::string digest(32, '\0');
  if (EVP_DigestFinal(hash_.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr) != 1)
    throw Failure("cannot hash an upload");
  return fmt::format("[{} bytes, sha256 {}]", size_, to_hex(digest));
}

std::string Upload::read(uint64_t offset, size_t count) const {
  std::string bytes(std::min<uint64_t>(count, size_ - offset), '\0');
  if (pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes)) {
    throw Failure("cannot read an upload back: {}", system_error_text());
  }
  return bytes;
}

}  // namespace clawgate
