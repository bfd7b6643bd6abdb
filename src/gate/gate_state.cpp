#include "gate/gate_state.h"

#include "vault/plain_values.h"

namespace clawgate {

GateState::GateState(const std::string& state_folder, const std::string& policy_source)
    : surroundings(Surroundings::of_this_process(state_folder)),
      log(state_folder),
      policy(policy_source, log),
      database(state_folder, policy.get()->store) {}

void GateState::record(std::string event, const Request& request, const Decision& decision,
                       const Json& details) {
  AuditEntry entry =
      AuditEntry::of(std::move(event), request.caller, request.door, request.action, decision);
  for (const auto& [key, value] : details.members()) {
    if (!value.is_string() || !value.text().empty()) entry.details.set(key, value);
  }
  redact_sealed_values(entry, SessionVault(vault, request.caller, now()));
  log.append(entry);
  metrics.count(entry);
  if (on_record) on_record(entry.event, request.action, decision);
}

void GateState::record_notice(std::string event, const Caller& caller, std::string door,
                              std::string reason) {
  AuditEntry entry = AuditEntry::notice(std::move(event), std::move(reason));
  entry.agent = caller.agent;
  entry.session = caller.session;
  entry.door = std::move(door);
  log.append(entry);
}

}  // namespace clawgate
