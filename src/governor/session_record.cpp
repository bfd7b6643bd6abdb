#include "governor/session_record.h"

#include <algorithm>
#include <cmath>

namespace clawgate {
namespace {

// Each model has its own tokenizer; this is the usual estimate.
constexpr int64_t kBytesInToken = 4;

}  // namespace

bool SessionRecord::has_tool_list() const {
  return std::ranges::any_of(
      tools, [](const auto& tool) { return tool.second.offered || tool.second.hidden; });
}

double exposure_ratio(size_t used, size_t exposed) {
  return exposed == 0 ? 1 : static_cast<double>(used) / static_cast<double>(exposed);
}

void ScopeUsage::add(const SessionRecord& session) {
  ++sessions;
  size_t shown = 0;
  size_t withheld = 0;
  size_t called = 0;
  for (const auto& [name, tool] : session.tools) {
    blocked_calls += tool.blocked;
    if (tool.offered) {
      ++shown;
      called += tool.called > 0 ? 1 : 0;
    } else if (tool.hidden) {
      ++withheld;
      hidden_bytes += tool.definition_bytes;
    }
  }
  if (shown == 0) return;
  ++listed_sessions;
  exposed += static_cast<double>(shown);
  used += static_cast<double>(called);
  ser += exposure_ratio(called, shown);
  ser_of_all_tools += exposure_ratio(called, shown + withheld);
}

Json ScopeUsage::to_json() const {
  const auto mean = [&](double sum) {
    if (listed_sessions == 0) return Json();
    return Json(std::round(1000 * sum / static_cast<double>(listed_sessions)) / 1000);
  };
  return Json::object({{"sessions", sessions},
                       {"exposed", mean(exposed)},
                       {"used", mean(used)},
                       {"ser", mean(ser)},
                       {"ser_ungoverned", mean(ser_of_all_tools)},
                       {"tokens_saved", hidden_bytes / kBytesInToken},
                       {"blocked_calls", blocked_calls}});
}

std::map<std::string, ScopeUsage> usage_by_type(std::span<const SessionRecord> sessions) {
  std::map<std::string, ScopeUsage> usage;
  for (const SessionRecord& session : sessions)
    usage[session.task ? session.task->type.main() : "unscoped"].add(session);
  return usage;
}

}  // namespace clawgate
