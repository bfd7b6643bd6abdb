#include "doors/hook/hook_formats.h"

#include <algorithm>

#include "base/text.h"

namespace clawgate {
namespace {

constexpr std::string_view kHookHostNames[] = {"claude",     "codex",  "gemini",  "cursor",
                                               "deepagents", "hermes", "openclaw"};

// An event that is not listed is judged as a tool call, and so is blocked if it holds none.
constexpr std::string_view kEventsWithNothingToDecide[] = {"PostToolUse",
                                                           "AfterTool",
                                                           "post_tool_call",
                                                           "afterShellExecution",
                                                           "afterMCPExecution",
                                                           "afterFileEdit",
                                                           "UserPromptSubmit",
                                                           "beforeSubmitPrompt",
                                                           "BeforeAgent",
                                                           "AfterAgent",
                                                           "SessionStart",
                                                           "SessionEnd",
                                                           "Stop",
                                                           "SubagentStop",
                                                           "Notification",
                                                           "PreCompact"};

const Json& first_given(const Json& payload, std::initializer_list<std::string_view> keys) {
  const auto* key =
      std::ranges::find_if(keys, [&](std::string_view name) { return !payload[name].is_null(); });
  return payload[key == keys.end() ? *keys.begin() : *key];
}

std::string mcp_tool_name(const std::string& server, const std::string& tool) {
  return fmt::format("mcp__{}__{}", server, tool);
}

Result<Action> tool_action(const Json& payload) {
  std::string tool = first_given(payload, {"tool_name", "toolName"}).text();
  if (tool.empty()) return fail("it names no tool");
  if (const Json& mcp = payload["mcp_context"]; mcp.has("server_name") && mcp.has("tool_name")) {
    tool = mcp_tool_name(mcp["server_name"].text(), mcp["tool_name"].text());
  }
  Json arguments = first_given(payload, {"tool_input", "params"});
  if (arguments.is_string()) {
    // Cursor sends an object as text. Any other text is the input of a free-text tool.
    auto inner = Json::parse(arguments.text());
    if (!inner && trim(arguments.text()).starts_with('{'))
      return fail("the tool's input: {}", inner.error().message);
    arguments =
        inner && inner->is_object() ? std::move(*inner) : Json::object({{"input", arguments}});
  }
  if (!arguments.is_null() && !arguments.is_object())
    return fail("the tool's input is not an object");
  return Action::tool_call(std::move(tool), std::move(arguments));
}

Result<Action> cursor_action(const Json& payload, std::string_view event) {
  if (event == "beforeShellExecution") {
    return Action::tool_call("Shell", Json::object({{"command", payload["command"]}}));
  }
  if (event == "beforeReadFile") {
    return Action::tool_call("Read", Json::object({{"file_path", payload["file_path"]}}));
  }
  auto action = tool_action(payload);
  if (action && event == "beforeMCPExecution") {
    const std::string& server = payload["mcp_server_name"].text();
    action->tool = server.empty() ? "MCP:" + action->tool : mcp_tool_name(server, action->tool);
  }
  return action;
}

Json claude_answer(std::string_view decision, const std::string& reason) {
  return Json::object(
      {{"hookSpecificOutput", Json::object({{"hookEventName", "PreToolUse"},
                                            {"permissionDecision", decision},
                                            {"permissionDecisionReason", reason}})}});
}

}  // namespace

std::string_view name_of(HookHost host) {
  return kHookHostNames[static_cast<size_t>(host)];
}

Result<HookHost> hook_host_named(std::string_view name) {
  const auto* found = std::ranges::find(kHookHostNames, lowercase(name));
  if (found != std::end(kHookHostNames)) return static_cast<HookHost>(found - kHookHostNames);
  const std::vector<std::string> names(std::begin(kHookHostNames), std::end(kHookHostNames));
  return fail("unknown host '{}'; the hosts are {}", name, join(names, ", "));
}

Result<std::optional<HookCall>> read_hook_call(HookHost host, const Json& payload) {
  const std::string& event = payload["hook_event_name"].text();
  const auto is_event = [&](std::string_view known) { return equal_ignoring_case(known, event); };
  if (std::ranges::any_of(kEventsWithNothingToDecide, is_event)) return std::nullopt;

  auto action = host == HookHost::cursor ? cursor_action(payload, event) : tool_action(payload);
  if (!action) return fail(action.error());
  if (!payload["cwd"].is_null() && !payload["cwd"].is_string()) return fail("\"cwd\" is not text");
  action->cwd = payload["cwd"].text();
  const Json::Array& roots = payload["workspace_roots"].items();
  if (action->cwd.empty() && !roots.empty()) action->cwd = roots[0].text();

  const bool cursor_asks = event == "beforeShellExecution" || event == "beforeMCPExecution";
  return HookCall{
      .action = std::move(*action),
      .session = first_given(payload, {"session_id", "conversation_id", "sessionId"}).text(),
      .host_can_ask = host == HookHost::claude || host == HookHost::openclaw ||
                      (host == HookHost::cursor && cursor_asks)};
}

std::optional<HookPrompt> read_hook_prompt(const Json& payload) {
  const std::string& event = payload["hook_event_name"].text();
  const std::string& session = payload["session_id"].text();
  // A subagent's prompt was written by the model.
  const bool from_user = payload["agent_id"].text().empty();
  if ((event != "UserPromptSubmit" && event != "BeforeAgent") || session.empty() || !from_user)
    return std::nullopt;
  return HookPrompt{payload["prompt"].text(), session};
}

std::string hook_answer(HookHost host, const HookVerdict& verdict) {
  using enum HookVerdict::Kind;
  const auto& [kind, reason] = verdict;
  Json answer;
  if (host == HookHost::cursor) {
    answer.set("permission", kind == block ? "deny" : kind == ask ? "ask" : "allow");
    if (kind == block || kind == ask)
      answer.set("user_message", reason).set("agent_message", reason);
  } else if (host == HookHost::openclaw && kind == ask) {
    const Json once = Json::strings({"allow-once", "deny"});
    answer.set(
        "requireApproval",
        Json::object({{"title", "Clawgate"}, {"description", reason}, {"allowedDecisions", once}}));
  } else if (host == HookHost::claude && (kind == ask || kind == approve)) {
    answer = claude_answer(kind == ask ? "ask" : "allow", reason);
  }
  return answer.is_null() ? "" : answer.dump() + "\n";
}

}  // namespace clawgate
