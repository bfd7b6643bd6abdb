#include "hosts/scoped_files.h"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

#include "base/crypto.h"
#include "hosts/installation.h"

namespace clawgate {
namespace {

constexpr int kJournalVersion = 1;

struct JournalEntry {
  static JournalEntry from_json(const Json& json) {
    return {json["path"].text(), json["is_settings"].is_true(),
            json["before"].is_null() ? std::nullopt : from_base64(json["before"].text()),
            from_base64(json["scoped"].text()).value_or("")};
  }

  // Base64, since a user's file need not be UTF-8.
  Json to_json() const {
    return Json::object({{"path", path},
                         {"is_settings", is_settings},
                         {"before", before ? Json(to_base64(*before)) : Json()},
                         {"scoped", to_base64(scoped)}});
  }

  FileChange undoing(const std::string& present) const {
    if (present == scoped) return {path, before};
    if (!is_settings) return {path, instructions_without_block(present)};
    SettingsText settings(present, path);
    lift_restrictions(settings, SettingsText(before.value_or(""), path).value(),
                      SettingsText(scoped, path).value());
    return {path, settings.text()};
  }

  std::string path;
  bool is_settings = false;
  // Nothing when there was no such file.
  std::optional<std::string> before;
  std::string scoped;
};

// A link stays a link.
JournalEntry entry_for(const std::string& file, bool is_settings) {
  JournalEntry entry{real_path(file, "/"), is_settings};
  if (path_exists(entry.path)) entry.before = or_throw(read_file(entry.path));
  return entry;
}

}  // namespace

ScopedFiles::ScopedFiles(const std::string& state_folder)
    : journal_(state_folder + "/openclaw-journal.json") {
  or_throw(make_private_folder(state_folder));
  const std::string lock = state_folder + "/openclaw.lock";
  lock_ = FileDescriptor(open(lock.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600));
  if (!lock_) throw Failure("cannot open {}: {}", lock, system_error_text());
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0)
    throw Failure("another task has OpenClaw's files; end it first, or use `clawgate run`");
}

void ScopedFiles::apply(const OpenClawScope& scope) const {
  std::vector<JournalEntry> entries{entry_for(openclaw_settings_file(), true)};
  SettingsText settings(entries[0].before.value_or(""), entries[0].path);
  scope.restrict(settings);
  entries[0].scoped = settings.text();
  for (const std::string& file : scope.instruction_files()) {
    JournalEntry& entry = entries.emplace_back(entry_for(file, false));
    entry.scoped = scope.instructions_with_block(entry.before.value_or(""));
  }
  Json files = Json::array();
  std::vector<FileChange> changes;
  for (const JournalEntry& entry : entries) {
    files.push(entry.to_json());
    changes.push_back({entry.path, entry.scoped});
  }
  or_throw(replace_file(journal_,
                        Json::object({{"version", kJournalVersion}, {"files", files}}).dump()));
  write_changes(changes);
}

bool ScopedFiles::restore() const {
  if (!path_exists(journal_)) return false;
  const auto journal = Json::parse(or_throw(read_file(journal_, 8 * limits::kSettingsFile)));
  if (!journal || (*journal)["version"].integer() != kJournalVersion) {
    throw Failure("{} cannot be read; put OpenClaw's files right by hand, then delete it",
                  journal_);
  }
  std::vector<FileChange> changes;
  for (const Json& file : (*journal)["files"].items()) {
    const JournalEntry entry = JournalEntry::from_json(file);
    if (!path_exists(entry.path)) continue;
    const std::string present = or_throw(read_file(entry.path));
    if (present != entry.before) changes.push_back(entry.undoing(present));
  }
  write_changes(changes);
  std::filesystem::remove(journal_);
  return true;
}

}  // namespace clawgate
