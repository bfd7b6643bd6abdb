#include "gate/sealing.h"

#include "vault/plain_values.h"

namespace clawgate {
namespace {

// Scanning this much takes about as long as the hop to a worker thread.
constexpr size_t kLargestScannedInline = 32 * limits::kKiB;

const Json& input_schema_of(const Request& request, const Target& target) {
  static const Json kUnknown;
  const auto& upstream = target.route.upstream;
  const Json* tool =
      upstream ? upstream->catalogue().find(mcp::kTools, request.action.tool) : nullptr;
  return tool != nullptr ? (*tool)["inputSchema"] : kUnknown;
}

}  // namespace

void examine_handles(GateState& state, const Request& request, Performer performer,
                     Target& target) {
  if (target.obstacle) return;
  const auto policy = state.policy.get();
  SessionVault vault(state.vault, request.caller, now());
  if (const auto handle = sealed_value_in(request.action, *policy, vault)) {
    target.obstacle = Decision::refusal("secret_in_call", "it carries the value behind " + *handle);
  } else if ((performer == Performer::executor || target.route.upstream) &&
             mentions_handle(request.action)) {
    auto opened = open_handles(request.action, input_schema_of(request, target), *policy, vault,
                               target.route.origin.server);
    if (opened) {
      target.opened = std::move(*opened);
    } else if (performer == Performer::executor) {
      target.obstacle = std::move(opened.error());
    }
  }
  // Even an observed agent must not write a handle over the real value.
  if (target.obstacle && policy->observe && !vault.has_handles()) target.obstacle->enforced = false;
}

Decision with_handles_back(Decision decision, const Target& target) {
  if (!target.opened) return decision;
  decision.reason = with_handles_back(decision.reason, *target.opened);
  decision.grant_subject = with_handles_back(decision.grant_subject, *target.opened);
  // It may quote a part of a value, which no search would find.
  decision.agent_reason.clear();
  return decision;
}

Task<> note_sending(GateState& state, const Request& request, const Target& target) {
  if (!target.opened) co_return;
  co_await offload([&] {
    SessionVault vault(state.vault, request.caller, now());
    for (const Secret& value : target.opened->sent_values()) vault.mark_sent(value.expose());
    vault.save();
  });
}

SinkCall sink_call(const Request& request, const Target& target) {
  return {request.action, target.opened ? target.opened->sent_values() : std::vector<Secret>(),
          target.route.origin.server};
}

Json seal_now(GateState& state, const Caller& caller, const SinkCall& call, Json& message) {
  SessionVault vault(state.vault, caller, now());
  return seal_message(message, *state.policy.get(), call, vault);
}

Task<Json> seal_reply(GateState& state, const Request& request, const Target& target, Json& reply) {
  const auto policy = state.policy.get();
  const SinkCall call = sink_call(request, target);
  const size_t size = reply["result"].source().size();
  if (policy->protect.empty() && size > 0 && size <= kLargestScannedInline)
    co_return seal_now(state, request.caller, call, reply);
  co_return co_await offload([&] {
    SessionVault vault(state.vault, request.caller, now());
    return seal_message(reply, *policy, call, vault);
  });
}

}  // namespace clawgate
