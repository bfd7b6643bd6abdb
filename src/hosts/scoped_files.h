// OpenClaw's own files, changed for one task. A journal in the state folder is written first, so
// that they can be put back whatever happens to this process.
#pragma once

#include <string>

#include "base/files.h"
#include "hosts/openclaw_scope.h"

namespace clawgate {

class ScopedFiles {
 public:
  // Throws Failure while another task has the files.
  explicit ScopedFiles(const std::string& state_folder);

  void apply(const OpenClawScope& scope) const;
  // False when there was nothing to put back.
  bool restore() const;

 private:
  std::string journal_;
  FileDescriptor lock_;
};

}  // namespace clawgate
