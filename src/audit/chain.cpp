#include "audit/chain.h"

#include <fcntl.h>
#include <sys/file.h>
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
  if (!file_ || TEMP_FAILURE_RETRY(flock(file_.get(), LOCK_EX)) != 0) {
    throw Failure("cannot lock the audit log at {}: {}", path_, system_error_text());
  }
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
  std::string text = Json::object({{"v", kAuditFormat},
                                   {"seq", anchor.sequence},
                                   {"hash", anchor.hash},
                                   {"size", anchor.size}})
                         .dump();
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
