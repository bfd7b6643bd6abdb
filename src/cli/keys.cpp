#include "audit/audit_log.h"
#include "cli/command.h"
#include "gate/signing_keys.h"

namespace clawgate {
namespace {

int rotate_keys(const Arguments& arguments) {
  const bool revoke = arguments.has("--revoke");
  Database database = arguments.database();
  SigningKeys keys(database);
  const std::string text =
      fmt::format("The signing key is now {}. Authorizations signed before {}.",
                  keys.rotate(revoke).id, revoke ? "are revoked" : "stay valid until they expire");
  AuditLog(arguments.state_folder())
      .append(
          AuditEntry::notice("keys", fmt::format("{} rotated the key. {}", operator_name(), text)));
  print_line(text);
  return 0;
}

}  // namespace

Commands key_commands() {
  return {
      {"keys", "Manage the key that signs authorizations", "clawgate keys rotate", {}, nullptr},
      {"keys rotate",
       "Sign with a new key from now on",
       "clawgate keys rotate --revoke",
       {{"--revoke", Option::Kind::flag, "Also revoke every authorization that is not yet used"}},
       rotate_keys}};
}

}  // namespace clawgate
