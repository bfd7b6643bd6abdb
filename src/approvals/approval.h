// One question to the human, and its file in the state folder.
#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "base/json.h"

namespace clawgate {

struct Approval {
  enum class Status { pending, approved, denied, expired };

  static Approval from_row(const Json& row);
  Json to_json() const;
  // How it ended, as a sentence that is safe for a terminal.
  std::string outcome() const;

  std::string id;
  std::string digest;
  std::string agent;
  std::string session;
  std::string door;
  // As the agent wrote it.
  Json action;
  // For the operator only: while it is pending, with the real value in place of each handle.
  Json real_action;
  std::string type;
  std::string reason;
  std::string rule;
  std::string grant_subject;
  Status status = Status::pending;
  Millis created = 0;
  // When a pending one lapses, an approved one can no longer be used, or a denied one may be
  // asked again.
  Millis expires = 0;
  std::string decided_by;
  std::string note;
  bool used = false;
  // As in Decision.
  Json evidence;
  // How often the request was sent while it waited.
  int64_t repeats = 1;
};

std::string_view name_of(Approval::Status status);

struct FileAnswer {
  Approval::Status status;
  std::string note;
};

std::string approval_path(const std::string& state_folder, const std::string& id);
void write_approval_file(const std::string& state_folder, const Approval& approval);

// The answer that someone wrote into the file before the approval expired, if any. Nothing else in
// the file has any effect, and an answer beside a changed action is a denial.
std::optional<FileAnswer> answer_in_file(const std::string& state_folder, const Approval& approval);

void remove_approval_files(const std::string& state_folder, Millis older_than);
// Changes whenever the file does.
std::string approval_file_stamp(const std::string& state_folder, const std::string& id);

}  // namespace clawgate
