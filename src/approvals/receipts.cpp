#include "approvals/receipts.h"

#include "base/crypto.h"
#include "policy/host_tools.h"

namespace clawgate {
namespace {

// The calls before it in the same reply may run first.
constexpr Millis kReceiptLifetime = 10 * kMinute;

// Each door spells a call its own way: `exec_command` is `Bash` to a hook, and `mcp__x__send` is
// `send` to the MCP door.
std::string receipt_digest(const Action& action) {
  if (action.kind == Action::Kind::command) {
    return receipt_digest(Action::tool_call("exec", Json::object({{"command", action.command}})));
  }
  const NormalizedCall call = normalize_call(action.tool, action.arguments);
  const std::string& name = call.own_name.empty() ? call.name : call.own_name;
  Json what = call.commands.empty() ? call.arguments : Json::strings(call.commands);
  if (what.members().size() == 1 && !call.files.empty()) what = Json(what.members()[0].value);
  return sha256_hex(Json::array({name, what, action.answers}).canonical());
}

// Doors number their sessions apart, so only a session token's counts.
std::string bound_session(const Caller& caller) {
  return caller.has_session_token ? caller.session : "";
}

}  // namespace

void Receipts::leave(const Caller& caller, const Action& action, const std::string& approval) {
  database_.transaction([&] {
    database_.run("DELETE FROM receipts WHERE expires < ?", {now()});
    database_.run(
        "INSERT INTO receipts (approval, digest, agent, session, expires) VALUES (?, ?, ?, ?, ?)",
        {approval, receipt_digest(action), caller.agent, bound_session(caller),
         now() + kReceiptLifetime});
  });
}

std::optional<std::string> Receipts::redeem(const Caller& caller, const Action& action,
                                            Decision& decision) {
  if (!decision.asks() || action.kind == Action::Kind::http) return std::nullopt;
  // A hook or a stdio client on this machine has no token, and so no name to compare.
  const auto rows = database_.rows(
      "SELECT approval, agent FROM receipts WHERE digest = ? AND session = ? AND expires >= ?",
      {receipt_digest(action), bound_session(caller), now()});
  for (const Json& row : rows) {
    if (caller.agent != row["agent"].text() && caller.agent != kLocalAgent) continue;
    if (database_.run("DELETE FROM receipts WHERE approval = ?", {row["approval"]}) == 0) continue;
    decision.tier = Tier::allow;
    decision.reason = "approved at the model door";
    return row["approval"].text();
  }
  return std::nullopt;
}

}  // namespace clawgate
