#include "net/tls_identity.h"

#include <openssl/ssl.h>

namespace clawgate {

Result<TlsIdentity> read_tls_identity(const std::string& certificate_file,
                                      const std::string& key_file) {
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) != 1)
    return fail("cannot read a PEM certificate from {}", certificate_file);
  // An encrypted key would otherwise wait for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1)
    return fail("{} is not the unencrypted PEM key of {}", key_file, certificate_file);
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context.get(), static_cast<void*>(&chain));
  return TlsIdentity{{X509_dup(SSL_CTX_get0_certificate(context.get())), X509_free},
                     {EVP_PKEY_dup(SSL_CTX_get0_privatekey(context.get())), EVP_PKEY_free},
                     {chain ? X509_chain_up_ref(chain) : nullptr,
                      [](STACK_OF(X509) * owned) { sk_X509_pop_free(owned, X509_free); }}};
}

}  // namespace clawgate
