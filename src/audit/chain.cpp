#include "audit/chain.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"

namespace clawgate {
namespace {

// A fixed size lets one write replace it.
constexpr size_t kAnchorSize = 160;

}  // namespace

LockedAnchor::LockedAnchor(const std::string& state_folder)
    : path_(state_folder + "/audit.anchor"),
      file_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  struct stat status{};
  if (!file_ || fstat(file_.get(), &status) != 0)
    throw Failure("cannot lock the audit log at {}: {}", path_, system_error_text());
  inode_ = status.st_ino;
  lock();
}

void LockedAnchor::lock() const {
  if (TEMP_FAILURE_RETRY(flock(file_.get(), LOCK_EX)) != 0)
    throw Failure("cannot lock the audit log at {}: {}", path_, system_error_text());
}

void LockedAnchor::unlock() const {
  flock(file_.get(), LOCK_UN);
}

bool LockedAnchor::is_in_place() const {
  struct stat status{};
  return stat(path_.c_str(), &status) == 0 && status.st_ino == inode_;
}

std::optional<Anchor> LockedAnchor::read() const {
  std::string text(kAnchorSize, ' ');
  if (pread(file_.get(), text.data(), text.size(), 0) <= 0) return std::nullopt;
  const Json json = Json::parse(std::move(text)).value_or(Json());
  if (json["v"].integer() > kAuditFormat)
    throw Failure("{} was written by a newer Clawgate; upgrade this one", path_);
  if (!json["seq"].integer() || !json["size"].integer()) return std::nullopt;
  return Anchor{*json["seq"].integer(), json["hash"].text(), *json["size"].integer()};
}

void LockedAnchor::write(const Anchor& anchor) const {
  std::string text = fmt::format(R"({{"v":{},"seq":{},"hash":{},"size":{}}})", kAuditFormat,
                                 anchor.sequence, Json(anchor.hash).dump(), anchor.size);
  text.resize(kAnchorSize - 1, ' ');
  text += '\n';
  if (pwrite(file_.get(), text.data(), text.size(), 0) != kAnchorSize) {
    throw Failure("cannot write {}: {}", path_, system_error_text());
  }
}

std::string current_log_path(const std::string& state_folder) {
  return state_folder + "/audit.jsonl";
}

std::string rotated_log_path(const std::string& state_folder, int64_t last_sequence) {
  return fmt::format("{}/audit.{:012}.jsonl", state_folder, last_sequence);
}

std::vector<std::string> log_paths(const std::string& state_folder) {
  std::vector<std::string> paths;
  for (const std::string& name : list_folder(state_folder)) {
    if (glob_matches("audit.????????????.jsonl", name)) paths.push_back(state_folder + "/" + name);
  }
  paths.push_back(current_log_path(state_folder));
  return paths;
}

}  // namespace clawgate
