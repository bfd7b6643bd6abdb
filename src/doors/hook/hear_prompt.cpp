#include "doors/hook/hook_checks.h"
#include "gate/history.h"
#include "policy/policy_file.h"
#include "store/identities.h"
#include "store/session_words.h"
#include "wire/model/own_words.h"

namespace clawgate {

void hear_prompt(const HookSettings& settings, const HookPrompt& prompt) {
  const Policy policy = or_throw(load_policy(settings.policy_source, PolicyUse::deciding));
  const std::string words = without_secrets(policy, own_words(prompt.text));
  if (words.empty()) return;
  Database database(settings.state_folder, policy.store);
  Identities identities(database);
  const Caller caller = identities.join({}, prompt.session, now());
  identities.hear_task(caller.session, words);
  if (policy.trust_runtime) SessionWords(database).add_message(caller, words);
}

}  // namespace clawgate
