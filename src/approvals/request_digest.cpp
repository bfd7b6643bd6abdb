#include "approvals/request_digest.h"

#include "base/crypto.h"

namespace clawgate {

std::string request_digest(const Caller& caller, const std::string& sink, const Action& action) {
  Json request =
      Json::object({{"caller", caller.agent}, {"session", caller.session}, {"sink", sink}});
  return sha256_hex(request.set("action", action.to_json()).canonical());
}

std::string approval_digest(const Caller& caller, const std::string& sink, const Action& action) {
  return request_digest(caller.has_session_token ? caller : Caller{.agent = caller.agent}, sink,
                        action);
}

}  // namespace clawgate
