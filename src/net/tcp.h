// TCP sockets, in and out.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "net/task.h"

namespace clawgate {

// The addresses of a name, as text.
Task<Result<std::vector<std::string>>> resolve(std::string host);
// Tries each address in turn.
Task<Result<FileDescriptor>> connect_to(std::vector<std::string> addresses, uint16_t port);
// Whether a connection to this address would stay on this machine.
bool is_own_address(const std::string& address);

struct TlsIdentity;

class Listener {
 public:
  // "HOST:PORT", ":PORT" or "PORT"; the host defaults to 127.0.0.1, and port 0 picks a free one.
  static Result<Listener> open(const std::string& address);
  // An IPv4 socket that already listens, perhaps in another network namespace.
  static Listener adopt(FileDescriptor socket);

  Task<FileDescriptor> accept();
  // "HOST:PORT", as bound.
  std::string address() const;
  uint16_t port() const;
  bool is_loopback() const;
  // "http://HOST:PORT", or https.
  std::string origin() const { return (tls ? "https://" : "http://") + address(); }

  // Null for plain HTTP.
  std::shared_ptr<const TlsIdentity> tls;

 private:
  struct Acceptor;
  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace clawgate
