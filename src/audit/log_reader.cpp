#include "audit/log_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "audit/chain.h"

namespace clawgate {

std::optional<std::string> LogReader::next() {
  size_t searched = 0;
  while (true) {
    const size_t end = unfinished().find('\n', searched);
    if (end != std::string_view::npos) {
      std::string line(unfinished().substr(0, end));
      start_ += end + 1;
      ++line_number_;
      return line;
    }
    searched = unfinished().size();
    if (!read_more() && !open_next_file()) return std::nullopt;
  }
}

std::string LogReader::where() const {
  return fmt::format("{}:{}", path_, line_number_);
}

bool LogReader::read_more() {
  if (!file_) return false;
  buffer_.erase(0, std::exchange(start_, 0));
  char chunk[64 * limits::kKiB];
  const ssize_t count = read(file_.get(), chunk, sizeof chunk);
  if (count < 0) throw Failure("cannot read {}: {}", path_, system_error_text());
  buffer_.append(chunk, count);
  return count > 0;
}

// A rotation renames the open file, so it is found by its inode.
bool LogReader::open_next_file() {
  if (!path_exists(folder_)) return false;
  const LockedAnchor no_rotation_meanwhile(folder_);
  if (read_more()) return true;
  struct stat open_file{};
  bool passed_open_file = !file_ || fstat(file_.get(), &open_file) != 0;
  for (const std::string& path : log_paths(folder_)) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (passed_open_file) {
      file_ = FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
      if (!file_) throw Failure("cannot read {}: {}", path, system_error_text());
      path_ = path;
      line_number_ = 0;
      return true;
    }
    passed_open_file = status.st_ino == open_file.st_ino;
  }
  return false;
}

}  // namespace clawgate
