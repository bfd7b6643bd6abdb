#include "net/tcp.h"

#include <fcntl.h>

#include <boost/asio/ip/tcp.hpp>

#include "base/text.h"
#include "net/asio_bridge.h"
#include "net/loop.h"

namespace clawgate {
namespace {

using asio::ip::tcp;

constexpr Millis kConnectTimeout = 10 * kSecond;

FileDescriptor released(tcp::socket& socket) {
  ErrorCode peer_has_left;
  std::ignore = socket.set_option(tcp::no_delay(true), peer_has_left);
  fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
  return FileDescriptor(socket.release());
}

Result<tcp::endpoint> listening_endpoint(std::string_view address) {
  const size_t colon = address.rfind(':');
  const auto port = parse_integer(address.substr(colon + 1));
  std::string host(colon == std::string_view::npos ? "" : address.substr(0, colon));
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  ErrorCode error;
  const auto ip = asio::ip::make_address(
      host.empty() || lowercase(host) == "localhost" ? "127.0.0.1" : host, error);
  if (error || !port || *port < 0 || *port > UINT16_MAX) {
    return fail("'{}' is not an address to listen on; write it like 127.0.0.1:8080", address);
  }
  return tcp::endpoint(ip, static_cast<uint16_t>(*port));
}

}  // namespace

Task<Result<std::vector<std::string>>> resolve(std::string host) {
  ErrorCode not_an_address;
  std::ignore = asio::ip::make_address(host, not_an_address);
  if (!not_an_address) co_return std::vector{host};
  tcp::resolver resolver(event_loop());
  const auto [error, found] = co_await completion<ErrorCode, tcp::resolver::results_type>(
      [&](auto done) { resolver.async_resolve(host, "0", tcp::resolver::numeric_service, done); });
  if (error) co_return fail("cannot resolve the host: {}", error.message());
  std::vector<std::string> addresses;
  for (const auto& entry : found) addresses.push_back(entry.endpoint().address().to_string());
  co_return addresses;
}

Task<Result<FileDescriptor>> connect_to(std::vector<std::string> addresses, uint16_t port) {
  std::string problem = "the host has no address";
  for (const std::string& address : addresses) {
    tcp::socket socket(event_loop());
    const Timer deadline(kConnectTimeout, [&] { socket.close(); });
    const auto [error] = co_await completion<ErrorCode>(
        [&](auto done) { socket.async_connect({asio::ip::make_address(address), port}, done); });
    if (!error && socket.is_open()) co_return released(socket);
    problem = error == asio::error::operation_aborted ? "timed out" : error.message();
  }
  co_return fail("cannot connect: {}", problem);
}

// Only an address of this machine can be bound.
bool is_own_address(const std::string& address) {
  const tcp::endpoint endpoint(asio::ip::make_address(address), 0);
  tcp::socket socket(event_loop());
  ErrorCode error;
  return !socket.open(endpoint.protocol(), error) && !socket.bind(endpoint, error);
}

struct Listener::Acceptor : tcp::acceptor {
  using tcp::acceptor::acceptor;
};

Result<Listener> Listener::open(const std::string& address) {
  const auto endpoint = listening_endpoint(address);
  if (!endpoint) return fail(endpoint.error());
  Listener listener;
  try {
    listener.acceptor_ = std::make_shared<Acceptor>(event_loop(), *endpoint);
  } catch (const boost::system::system_error& error) {
    return fail("cannot listen on {}: {}", address, error.code().message());
  }
  fcntl(listener.acceptor_->native_handle(), F_SETFD, FD_CLOEXEC);
  return listener;
}

Listener Listener::adopt(FileDescriptor socket) {
  Listener listener;
  listener.acceptor_ = std::make_shared<Acceptor>(event_loop(), tcp::v4(), socket.release());
  return listener;
}

Task<FileDescriptor> Listener::accept() {
  while (true) {
    tcp::socket socket(event_loop());
    const auto [error] =
        co_await completion<ErrorCode>([&](auto done) { acceptor_->async_accept(socket, done); });
    if (!error) co_return released(socket);
    // Most likely out of descriptors, which time mends.
    co_await sleep_for(100);
  }
}

std::string Listener::address() const {
  const auto ip = acceptor_->local_endpoint().address();
  return ip.is_v6() ? fmt::format("[{}]:{}", ip.to_string(), port())
                    : fmt::format("{}:{}", ip.to_string(), port());
}

uint16_t Listener::port() const {
  return acceptor_->local_endpoint().port();
}

bool Listener::is_loopback() const {
  return acceptor_->local_endpoint().address().is_loopback();
}

}  // namespace clawgate
