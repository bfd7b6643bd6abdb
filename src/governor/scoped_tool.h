// A tool as a scope sees it, whichever host or server it belongs to.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "policy/facts.h"

namespace clawgate {

// OpenClaw's. Scopes name every host's built-in tools by these.
inline constexpr std::array<std::string_view, 17> kCoreTools = {
    "read",          "memory_get",    "memory_search",  "web_search",       "web_fetch",
    "write",         "edit",          "exec",           "process",          "cron",
    "sessions_list", "sessions_send", "sessions_spawn", "sessions_history", "sessions_yield",
    "subagents",     "session_status"};

inline constexpr const char* kWebRequest = "a web request";

struct ScopedTool {
  // `shape` is the call's arguments, or as normalize_call() takes it for a tool that is offered.
  static ScopedTool named(const Policy& policy, const std::string& tool,
                          const ToolOrigin& origin = {}, const Json& shape = {});
  // A command is a call to `exec`, and a request that only reads is one to `web_fetch`.
  static ScopedTool used_by(const Policy& policy, const Action& action,
                            const ToolOrigin& origin = {});

  // Whether a lower-case glob fits any of its names.
  bool matches(std::span<const std::string> globs) const;
  bool runs_code() const { return effect != ToolEffect::read && subjects.contains("shell"); }
  // Training never sees these, so they always go by the rule.
  bool is_web_request() const { return name == kWebRequest; }
  // A to-do list, a search for tools, and the like.
  bool is_bookkeeping() const { return core_name == "bookkeeping"; }

  // The same at every door: SERVER_TOOL for an MCP tool.
  std::string name;
  // Without the server's prefix.
  std::string own_name;
  // Empty unless it is a built-in tool, or an MCP tool that is named like one.
  std::string core_name;
  ToolEffect effect = ToolEffect::unknown;
  std::set<std::string> subjects;
};

}  // namespace clawgate
