// A request body that is binary or large. It waits in a nameless file, so that all of it is judged
// before any of it leaves. Everything throws Failure.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "base/files.h"

namespace clawgate {

class Upload {
 public:
  explicit Upload(const std::string& folder);

  void append(std::string_view bytes);
  // Stands for the body in the action, and so binds an approval to it. Call it once, at the end.
  std::string describe();

  uint64_t size() const { return size_; }
  // Shorter at the end.
  std::string read(uint64_t offset, size_t count) const;

 private:
  FileDescriptor file_;
  std::shared_ptr<EVP_MD_CTX> hash_;
  uint64_t size_ = 0;
};

}  // namespace clawgate
