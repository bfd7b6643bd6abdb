#include "audit/verify.h"

#include "audit/chain.h"
#include "audit/log_reader.h"
#include "base/crypto.h"
#include "base/json.h"

namespace clawgate {
namespace {

constexpr size_t kMostFaultsReported = 20;

// Empty when the line follows `before` as it should.
std::string fault_of_line(const Json& line, const Anchor& before, bool hash_is_known) {
  const auto sequence = line["seq"].integer();
  if (!sequence) return "this is not an audit line";
  if (*sequence != before.sequence + 1) {
    return fmt::format("entry {} stands where entry {} should: lines are missing or moved",
                       *sequence, before.sequence + 1);
  }
  if (hash_is_known && line["prev"].text() != before.hash) {
    return "the hash does not match: the line before this one, or this one, was changed";
  }
  return "";
}

}  // namespace

ChainReport verify_chain(const std::string& state_folder, int64_t from,
                         const SignedHashes& signed_hashes) {
  ChainReport report;
  if (!path_exists(state_folder) && signed_hashes.empty()) return report;
  const std::optional<Anchor> anchor =
      signed_hashes.empty() ? LockedAnchor(state_folder).read()
                            : Anchor{signed_hashes.rbegin()->first, signed_hashes.rbegin()->second};
  LogReader reader(state_folder);
  Anchor before{.sequence = from - 1};
  while (const auto text = reader.next()) {
    const Json line = Json::parse(*text).value_or(Json());
    if (from > 1 && report.lines == 0 && line["seq"].integer() < from) continue;
    std::string fault = fault_of_line(line, before, from == 1 || report.lines > 0);
    before = {line["seq"].integer().value_or(before.sequence + 1), sha256_hex(*text)};
    ++report.lines;
    for (auto [entry, end] = signed_hashes.equal_range(before.sequence); entry != end; ++entry) {
      if (fault.empty() && entry->second != before.hash)
        fault = "the hash does not match the checkpoint: this line or an earlier one was changed";
    }
    if (fault.empty() && anchor && before.sequence == anchor->sequence &&
        before.hash != anchor->hash) {
      fault = "the hash does not match the anchor: this line was changed";
    }
    if (!fault.empty()) report.faults.push_back(fmt::format("{}: {}", reader.where(), fault));
    if (report.faults.size() == kMostFaultsReported) return report;
    if (line["event"].text() == "recovered")
      report.notes.push_back(fmt::format("{}: {}", reader.where(), line["reason"].text()));
  }
  if (!reader.unfinished().empty()) {
    report.notes.push_back(
        fmt::format("{}: the next line is torn, as by a crash; the next write recovers from it",
                    reader.where()));
  }
  if (!anchor && report.lines > 0)
    report.faults.emplace_back("audit.anchor is missing, so the tail may have been cut off");
  if (anchor && anchor->sequence > before.sequence) {
    report.faults.push_back(
        fmt::format("the tail was cut off: the log ends at entry {}, but the anchor is at entry {}",
                    before.sequence, anchor->sequence));
  }
  if (!signed_hashes.empty() && before.sequence > anchor->sequence) {
    report.notes.push_back(
        fmt::format("the entries after {} are newer than the last checkpoint", anchor->sequence));
  }
  return report;
}

}  // namespace clawgate
