// The certificate authority with which the egress door answers for the hosts that it intercepts.
// Its key never leaves the state folder. Everything throws Failure.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/clock.h"
#include "net/tls_identity.h"

namespace clawgate {

class LocalAuthority {
 public:
  // Makes the authority on first use. Processes that share the folder agree on one.
  explicit LocalAuthority(const std::string& state_folder);

  // What clients must trust, as PEM. The state folder has it as ca.pem.
  const std::string& certificate() const { return certificate_text_; }
  // `host` is a name, or an IP address without brackets.
  TlsIdentity identity_for(const std::string& host);

 private:
  TlsIdentity own_;
  std::string certificate_text_;
  std::shared_ptr<EVP_PKEY> hosts_key_;
  std::map<std::string, TlsIdentity> issued_;
  Millis issued_since_ = 0;
};

}  // namespace clawgate
