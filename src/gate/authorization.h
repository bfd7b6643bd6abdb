// A signed statement that one request may be performed once, soon.
// Its text is "cgz1.KEY.CLAIMS.MAC": a key's id, JSON in base64, and HMAC-SHA-256 in hex.
#pragma once

#include <expected>
#include <string>

#include "gate/signing_keys.h"
#include "policy/decision.h"
#include "store/caller.h"

namespace clawgate {

struct Authorization {
  std::string id;
  std::string digest;
  std::string agent;
  std::string session;
  Millis issued = 0;
  Millis expires = 0;
  // The approval that a human gave for this request, if any.
  std::string approval;
  // It goes on with a call that was already let through, and whose server asked for more input.
  bool continues = false;

  std::string signed_with(const SigningKey& key) const;

  // Checks the form, the signature, the time, and the caller and session, in that order.
  static std::expected<Authorization, Decision> verified(std::string_view text, SigningKeys& keys,
                                                         const Caller& caller, Millis time);
};

}  // namespace clawgate
