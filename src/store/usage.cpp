#include "store/usage.h"

#include <set>

namespace clawgate {

Decision within_limits(Database& database, const std::string& agent, Decision decision,
                       Millis time) {
  if (decision.tier == Tier::deny) return decision;
  for (const auto& [key, count, window] : decision.limits) {
    const auto uses = database.row(
        "SELECT COUNT(*) AS n FROM limited_uses WHERE agent = ? AND key = ? AND time > ?",
        {agent, key, time - window});
    if (*(*uses)["n"].integer() >= count) {
      return decision.denied("limit_reached", fmt::format("the limit of {} in {} is used up", count,
                                                          duration_text(window)));
    }
  }
  return decision;
}

Decision count_against_limits(Database& database, const std::string& agent, Decision decision,
                              Millis time) {
  if (decision.limits.empty()) return decision;
  database.transaction([&] {
    decision = within_limits(database, agent, std::move(decision), time);
    if (decision.tier == Tier::deny) return;
    std::set<std::string> keys;
    for (const Limit& limit : decision.limits) {
      if (keys.insert(limit.key).second)
        database.run("INSERT INTO limited_uses VALUES (?, ?, ?)", {agent, limit.key, time});
    }
  });
  return decision;
}

bool spend_authorization(Database& database, const std::string& id, Millis expires, Millis time) {
  bool first = false;
  database.transaction([&] {
    // The margin keeps a replay out when the clock is set back.
    database.run("DELETE FROM spent_authorizations WHERE expires < ?", {time - 7 * kDay});
    first = database.run("INSERT INTO spent_authorizations VALUES (?, ?) ON CONFLICT DO NOTHING",
                         {id, expires}) > 0;
  });
  return first;
}

}  // namespace clawgate
