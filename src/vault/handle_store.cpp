#include "vault/handle_store.h"

namespace clawgate {
namespace {

// Until then the operator can still reveal it, and its value is still sealed where it comes back.
constexpr Millis kKeptAfterExpiry = 30 * kDay;

std::string binding_of(const Sealed& sealed) {
  return Json::strings({sealed.handle, sealed.agent, sealed.session}).dump();
}

}  // namespace

int64_t HandleStore::revision() {
  return (*database_.row("SELECT MAX(revision) AS n FROM handles"))["n"].integer().value_or(0);
}

// A row that the key does not open is as good as gone.
std::vector<Sealed> HandleStore::decrypted(const std::vector<Json>& rows) {
  std::vector<Sealed> values;
  for (const Json& row : rows) {
    Sealed sealed{.handle = row["handle"].text(),
                  .agent = row["agent"].text(),
                  .session = row["session"].text(),
                  .is_json = row["is_json"].integer() != 0,
                  .watch = static_cast<Sealed::Watch>(*row["watch"].integer()),
                  .agent_knows = row["agent_knows"].integer() != 0,
                  .expires = *row["expires"].integer(),
                  .revoked = row["revoked"].integer() != 0};
    auto value = key_.decrypt(row["sealed"].text(), binding_of(sealed));
    if (!value) continue;
    sealed.value = std::move(*value);
    const Json rules = or_throw(Json::parse(row["rules"].text()));
    for (const Json& rule : rules.items()) sealed.rules.insert(rule.text());
    values.push_back(std::move(sealed));
  }
  return values;
}

std::vector<Sealed> HandleStore::of_session(const std::string& session, int64_t after_revision) {
  return decrypted(
      database_.rows("SELECT * FROM handles WHERE session = ? AND revision > ? ORDER BY revision",
                     {session, after_revision}));
}

std::vector<Sealed> HandleStore::watched_everywhere(int64_t after_revision) {
  return decrypted(
      database_.rows("SELECT * FROM handles WHERE watch = 2 AND revision > ?", {after_revision}));
}

std::optional<Sealed> HandleStore::find(const std::string& handle) {
  auto found = decrypted(database_.rows("SELECT * FROM handles WHERE handle = ?", {handle}));
  return found.empty() ? std::nullopt : std::optional(std::move(found[0]));
}

std::vector<Sealed> HandleStore::list(const std::string& session) {
  return session.empty() ? decrypted(database_.rows("SELECT * FROM handles ORDER BY revision"))
                         : of_session(session, 0);
}

void HandleStore::save(const std::vector<const Sealed*>& values, Millis time) {
  database_.transaction([&] {
    const int64_t next = revision() + 1;
    database_.run("DELETE FROM handles WHERE expires < ?", {time - kKeptAfterExpiry});
    for (const Sealed* sealed : values) {
      database_.run(
          "INSERT INTO handles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?) ON CONFLICT (handle) DO "
          "UPDATE "
          "SET rules = excluded.rules, expires = excluded.expires, revision = excluded.revision, "
          "agent_knows = excluded.agent_knows, "
          "watch = CASE WHEN handles.watch = 2 THEN 2 ELSE excluded.watch END",
          {sealed->handle, sealed->agent, sealed->session,
           key_.encrypt(sealed->value, binding_of(*sealed)),
           Json::strings({sealed->rules.begin(), sealed->rules.end()}).dump(),
           sealed->is_json ? 1 : 0, static_cast<int>(sealed->watch), sealed->agent_knows ? 1 : 0,
           sealed->expires, next});
    }
  });
}

int64_t HandleStore::revoke(const std::string& target) {
  int64_t count = 0;
  database_.transaction([&] {
    count = database_.run(
        "UPDATE handles SET revoked = 1, revision = ? WHERE (handle = ? OR session = ?) AND "
        "revoked = 0",
        {revision() + 1, target, target});
  });
  return count;
}

}  // namespace clawgate
