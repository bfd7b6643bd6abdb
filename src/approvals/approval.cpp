#include "approvals/approval.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/file_stamp.h"
#include "base/files.h"
#include "base/text.h"

namespace clawgate {
namespace {

constexpr int kApprovalFileFormat = 1;
constexpr std::string_view kStatusNames[] = {"pending", "approved", "denied", "expired"};

}  // namespace

std::string_view name_of(Approval::Status status) {
  return kStatusNames[static_cast<size_t>(status)];
}

Approval Approval::from_row(const Json& row) {
  const Json action = or_throw(Json::parse(row["action"].text()));
  return {.id = row["id"].text(),
          .digest = row["digest"].text(),
          .agent = row["agent"].text(),
          .session = row["session"].text(),
          .door = row["door"].text(),
          .action = action,
          .real_action = action,
          .type = row["type"].text(),
          .reason = row["reason"].text(),
          .rule = row["rule"].text(),
          .grant_subject = row["grant_subject"].text(),
          .status = static_cast<Status>(std::ranges::find(kStatusNames, row["status"].text()) -
                                        kStatusNames),
          .created = *row["created"].integer(),
          .expires = *row["expires"].integer(),
          .decided_by = row["decided_by"].text(),
          .note = row["note"].text(),
          .used = !row["used"].is_null(),
          .evidence = or_throw(Json::parse(row["evidence"].text())),
          .repeats = *row["repeats"].integer()};
}

Json Approval::to_json() const {
  return Json::object({{"v", kApprovalFileFormat},
                       {"id", id},
                       {"status", name_of(status)},
                       {"note", note},
                       {"action", real_action},
                       {"agent", agent},
                       {"session", session},
                       {"door", door},
                       {"type", type},
                       {"reason", reason},
                       {"rule", rule},
                       {"evidence", evidence},
                       {"grant_covers", grant_subject},
                       {"digest", digest},
                       {"created", timestamp_text(created)},
                       {"expires", timestamp_text(expires)},
                       {"decided_by", decided_by}});
}

std::string approval_path(const std::string& state_folder, const std::string& id) {
  return fmt::format("{}/approvals/{}.json", state_folder, id);
}

std::string Approval::outcome() const {
  if (status == Status::expired) return "Expired, so it was denied.";
  const std::string by = visible(replace_all(decided_by, "grant:", "the grant "));
  return fmt::format("{} by {}.", status == Status::approved ? "Approved" : "Denied",
                     prefix_of(by, 120));
}

void write_approval_file(const std::string& state_folder, const Approval& approval) {
  or_throw(make_private_folder(state_folder + "/approvals"));
  or_throw(
      replace_file(approval_path(state_folder, approval.id), approval.to_json().pretty() + "\n"));
}

std::optional<FileAnswer> answer_in_file(const std::string& state_folder,
                                         const Approval& approval) {
  const std::string path = approval_path(state_folder, approval.id);
  const auto text = read_file(path, 8 * limits::kAgentMessage);
  struct stat status{};
  if (!text || text->empty() || stat(path.c_str(), &status) != 0) return std::nullopt;
  if (status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec / 1'000'000 > approval.expires)
    return std::nullopt;

  const auto file = Json::parse(*text, Json::Syntax::settings);
  if (!file) {
    report(fmt::format("{}, {}; it stays pending", path, file.error().message));
    return std::nullopt;
  }
  const std::string word = lowercase(trim((*file)["status"].text()));
  if (word == "denied") return FileAnswer{Approval::Status::denied, (*file)["note"].text()};
  if (word != "approved") {
    if (word != "pending")
      report(fmt::format("{}: write \"approved\" or \"denied\" as the status; it stays pending",
                         path));
    return std::nullopt;
  }
  if (file->has("action") && (*file)["action"] != approval.real_action) {
    return FileAnswer{
        Approval::Status::denied,
        "The action was edited in the approval's file, which cannot change what runs."};
  }
  return FileAnswer{Approval::Status::approved, ""};
}

void remove_approval_files(const std::string& state_folder, Millis older_than) {
  for (const std::string& name : list_folder(state_folder + "/approvals")) {
    const std::string path = fmt::format("{}/approvals/{}", state_folder, name);
    struct stat status{};
    if (stat(path.c_str(), &status) == 0 && status.st_mtim.tv_sec * kSecond < older_than)
      std::remove(path.c_str());
  }
}

std::string approval_file_stamp(const std::string& state_folder, const std::string& id) {
  return file_stamp(approval_path(state_folder, id));
}

}  // namespace clawgate
