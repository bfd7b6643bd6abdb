// What one past session was offered and what it used.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "governor/scope.h"

namespace clawgate {

struct ToolRecord {
  bool offered = false;
  bool hidden = false;
  int64_t definition_bytes = 0;
  int64_t called = 0;
  int64_t blocked = 0;
};

struct SessionRecord {
  // False when only hooks or the API saw it: they never see a list of tools.
  bool has_tool_list() const;

  // Nothing for a session with no task text.
  std::optional<TaskDescriptor> task;
  std::optional<bool> succeeded;
  // By ScopedTool::name.
  std::map<std::string, ToolRecord> tools;
};

// Sums over sessions. Only those with a list of tools count towards tools, SER and tokens.
struct ScopeUsage {
  void add(const SessionRecord& session);
  // With means for each session, and null where there is nothing to take a mean of.
  Json to_json() const;

  int64_t sessions = 0;
  int64_t listed_sessions = 0;
  int64_t blocked_calls = 0;
  double exposed = 0;
  double used = 0;
  double ser = 0;
  double ser_of_all_tools = 0;
  int64_t hidden_bytes = 0;
};

// SER: the share of the exposed tools that were used. Exposing nothing wastes nothing.
double exposure_ratio(size_t used, size_t exposed);

// By main kind, with "unscoped" for the sessions that have no task.
std::map<std::string, ScopeUsage> usage_by_type(std::span<const SessionRecord> sessions);

}  // namespace clawgate
