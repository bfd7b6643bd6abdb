// What a TLS server presents.
#pragma once

#include <openssl/x509.h>

#include <memory>
#include <string>

#include "base/error.h"

namespace clawgate {

struct TlsIdentity {
  std::shared_ptr<X509> certificate;
  std::shared_ptr<EVP_PKEY> key;
  // The authorities between the certificate and a root; may be null.
  std::shared_ptr<STACK_OF(X509)> chain;
};

// Both files are PEM. The first holds the server's certificate, then its chain.
Result<TlsIdentity> read_tls_identity(const std::string& certificate_file,
                                      const std::string& key_file);

}  // namespace clawgate
