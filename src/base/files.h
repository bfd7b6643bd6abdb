// Files and paths. Paths are plain strings, which keeps <filesystem> out of other headers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/limits.h"

namespace clawgate {

class FileDescriptor {
 public:
  explicit FileDescriptor(int fd = -1) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(other.release()) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

Result<std::string> read_all(int fd, size_t limit);
Result<> write_all(int fd, std::string_view bytes);
Result<std::string> read_file(const std::string& path, size_t limit = limits::kSettingsFile);
// Readers see the old file or the new one, never a part.
Result<> replace_file(const std::string& path, std::string_view bytes, unsigned mode = 0600);
// Makes the folder, for its owner alone, and any missing parents.
Result<> make_private_folder(const std::string& path);
bool path_exists(const std::string& path);
// Names only, sorted. Empty when the folder cannot be read.
std::vector<std::string> list_folder(const std::string& path);

// Nothing when the variable is unset or empty.
std::optional<std::string> environment(const char* name);
std::string home_folder();
std::string current_folder();
std::string program_path();

// These three look only at the text.
// Absolute, with no `.`, `..` or doubled slash; a relative `path` starts from `base`.
std::string normal_path(std::string_view path, std::string_view base);
std::string parent_of(std::string_view path);
// Whether `path` is `folder` or lies below it. Both must be normal.
bool is_within(std::string_view path, std::string_view folder);

// `~` and `~/x` start from the home folder.
std::string with_home_expanded(std::string_view path);
// Where the kernel would end up: links are followed, also dangling ones, and the part that does
// not exist yet is kept.
std::string real_path(std::string_view path, std::string_view base);
// The same, from a folder whose links have already been followed.
std::string real_path_from(std::string_view real_folder, std::string_view path);

}  // namespace clawgate
