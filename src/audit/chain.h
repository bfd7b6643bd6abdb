// The files of the chain, as its writer and its readers share them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace clawgate {

inline constexpr int kAuditFormat = 1;

// The last line written. It shows a tail that was cut off, and spares a writer reading the log.
struct Anchor {
  int64_t sequence = 0;
  std::string hash = std::string(64, '0');
  // Of the current file, after that line.
  int64_t size = 0;
};

// Holds the lock on the chain, which is a lock on the anchor's file.
class LockedAnchor {
 public:
  explicit LockedAnchor(const std::string& state_folder);

  // For a writer that keeps the file open between lines.
  void lock() const;
  void unlock() const;
  // False once the file has been removed or replaced.
  bool is_in_place() const;
  std::optional<Anchor> read() const;
  void write(const Anchor& anchor) const;

 private:
  std::string path_;
  FileDescriptor file_;
  uint64_t inode_ = 0;
};

std::string current_log_path(const std::string& state_folder);
std::string rotated_log_path(const std::string& state_folder, int64_t last_sequence);
// The rotated files, oldest first, then the current one.
std::vector<std::string> log_paths(const std::string& state_folder);

}  // namespace clawgate
