// Sessions: what each was for, and stopping one.
#include <algorithm>
#include <set>

#include "console/routes.h"

namespace clawgate {
namespace {

constexpr int kMostListedSessions = 100;

// A hook's session may be in the log alone, and a new one not yet there.
Result<Json> session_summary(Database& database, const std::string& id) {
  const Json stored = database.row("SELECT * FROM sessions WHERE id = ?", {id}).value_or(Json());
  const Json logged =
      database.row("SELECT * FROM log_sessions WHERE id = ?", {id}).value_or(Json());
  if (stored.is_null() && logged.is_null()) return fail("there is no session {}", id);
  Json session = Json::object(
      {{"id", id},
       {"agent", (stored.is_null() ? logged : stored)["agent"]},
       {"task", stored["task"].text()},
       {"trust", stored["trust"]},
       {"has_token", stored["kind"].text() == "token"},
       {"ended", !stored["ended"].is_null()},
       {"latest", std::max(stored["created"].integer(), logged["latest"].integer()).value_or(0)}});
  for (const char* count : {"allowed", "asked", "denied"})
    session.set(count, logged[count].integer().value_or(0));
  return session;
}

Task<Result<Json>> list_sessions(const OperatorCall& call) {
  co_await call.log.catch_up();
  co_return co_await offload([&] {
    Database& database = call.state.database;
    std::set<std::string> ids;
    for (const char* sql : {"SELECT id FROM log_sessions ORDER BY latest DESC LIMIT ?",
                            "SELECT id FROM sessions ORDER BY created DESC LIMIT ?"}) {
      for (const Json& row : database.rows(sql, {kMostListedSessions}))
        ids.insert(row["id"].text());
    }
    Json::Array sessions;
    for (const std::string& id : ids) {
      if (auto session = session_summary(database, id)) sessions.push_back(std::move(*session));
    }
    std::ranges::sort(sessions, std::greater(),
                      [](const Json& one) { return one["latest"].integer(); });
    sessions.resize(std::min<size_t>(sessions.size(), kMostListedSessions));
    return Json::array(std::move(sessions));
  });
}

Task<Result<Json>> show_session(const OperatorCall& call) {
  co_await call.log.catch_up();
  co_return session_summary(call.state.database, call.id);
}

Task<Result<Json>> stop_session(const OperatorCall& call) {
  return offload([&]() -> Result<Json> {
    GateState& state = call.state;
    const auto session = session_summary(state.database, call.id);
    if (!session) return session;
    const std::string& agent = (*session)["agent"].text();
    state.database.run(
        "INSERT INTO sessions (id, agent, kind, task, trust, created, last_seen) "
        "VALUES (?, ?, 'door', '', 0, ?, ?) ON CONFLICT DO NOTHING",
        {call.id, agent, now(), now()});
    state.identities.end_session(call.id);
    const bool revokes =
        call.body["revoke_agent"].is_true() && state.identities.revoke_agent(agent);
    AuditEntry entry =
        AuditEntry::notice("session", fmt::format("{} stopped the session{}", call.operator_name,
                                                  revokes ? " and revoked the agent" : ""));
    entry.agent = agent;
    entry.session = call.id;
    state.log.append(entry);
    for (const Approval& approval : state.approvals.pending()) {
      if (approval.session == call.id)
        std::ignore = state.approvals.deny(approval.id, call.operator_name,
                                           "Stop: this session has been ended.");
    }
    return Json::object();
  });
}

}  // namespace

OperatorRoutes session_routes() {
  return {{"GET", "/api/sessions", list_sessions},
          {"GET", "/api/sessions/*", show_session},
          {"POST", "/api/sessions/*/stop", stop_session}};
}

}  // namespace clawgate
