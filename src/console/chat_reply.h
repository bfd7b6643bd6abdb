// What a chat's sender gets back of all that the agent printed.
#pragma once

#include <string>

#include "policy/policy.h"
#include "vault/vault.h"

namespace clawgate {

struct ChatReply {
  std::string text;
  std::vector<std::string> opened_handles;
};

// Credentials are redacted. A handle is opened if its rule has the sink `chat.reply` and it stands
// as a word of its own: inside a link, one tap would send its value to a stranger.
ChatReply chat_reply(const std::string& output, const Policy& policy, SessionVault& vault);

}  // namespace clawgate
