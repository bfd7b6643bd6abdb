#include "net/http_client.h"

#include <poll.h>

#include <algorithm>

#include "net/tcp.h"

namespace clawgate {
namespace {

constexpr size_t kMostIdleConnectionsPerOrigin = 128;
// Copying more behind the head costs more than a second write.
constexpr size_t kLargestJoinedBody = size_t{64} * 1024;

// An idle connection has nothing to read unless the server has closed it.
bool is_still_open(HttpReader& connection) {
  pollfd state{.fd = connection.stream().descriptor(), .events = POLLIN};
  return state.fd >= 0 && connection.buffered() == 0 && poll(&state, 1, 0) == 0;
}

Task<Result<FileDescriptor>> open_socket(const HttpCall& call) {
  if (call.dial) co_return co_await call.dial();
  auto addresses = co_await resolve(call.url.host);
  if (!addresses) co_return fail(addresses.error());
  co_return co_await connect_to(std::move(*addresses), call.url.port);
}

Task<Result<std::unique_ptr<Stream>>> open_stream(const HttpCall& call) {
  auto socket = co_await open_socket(call);
  if (!socket) co_return fail(socket.error());
  if (call.url.tls) co_return co_await start_tls(std::move(*socket), call.url.host, call.ca_file);
  co_return stream_of(std::move(*socket));
}

std::string request_head(HttpCall& call) {
  if (std::ranges::any_of(call.method + call.url.target,
                          [](unsigned char c) { return c <= ' '; })) {
    throw Failure("an HTTP method or target holds a space or a control character");
  }
  call.headers.erase_hop_by_hop();
  const uint64_t length = call.body.size() + call.streamed_length;
  if (length > 0 || (call.method != "GET" && call.method != "HEAD")) {
    call.headers.set("Content-Length", std::to_string(length));
  }
  if (!call.upgrade.empty()) {
    call.headers.set("Connection", "Upgrade");
    call.headers.set("Upgrade", call.upgrade);
  }
  return fmt::format("{} {}{} HTTP/1.1\r\nHost: {}\r\n{}{}\r\n", call.method,
                     call.proxy_headers ? call.url.origin() : "", call.url.target,
                     call.url.authority(), call.headers.text(),
                     call.proxy_headers ? call.proxy_headers->text() : "");
}

Task<bool> write_request(Stream& stream, HttpCall& call) {
  std::string start = request_head(call);
  const std::string body = std::exchange(call.body, {});
  const bool is_joined = body.size() <= kLargestJoinedBody;
  if (is_joined) start += body;
  if (!co_await stream.write(start)) co_return false;
  if (!is_joined && !co_await stream.write(body)) co_return false;
  while (call.next_body_part) {
    const std::string part = or_throw(call.next_body_part());
    if (part.empty()) break;
    if (!co_await stream.write(part)) co_return false;
  }
  co_return true;
}

}  // namespace

struct HttpClient::Pool {
  struct Idle {
    std::unique_ptr<HttpReader> connection;
    Millis since;
  };

  std::unique_ptr<HttpReader> take(const std::string& key) {
    auto& connections = idle[key];
    std::erase_if(connections, [this, time = now()](const Idle& entry) {
      return time - entry.since >= idle_limit;
    });
    while (!connections.empty()) {
      auto connection = std::move(connections.back().connection);
      connections.pop_back();
      if (is_still_open(*connection)) return connection;
    }
    return nullptr;
  }

  Millis idle_limit;
  std::map<std::string, std::vector<Idle>> idle;
};

HttpClient::HttpClient(Millis idle_limit) : pool_(std::make_shared<Pool>(Pool{idle_limit, {}})) {}

HttpClient::Reply::~Reply() {
  if (!connection_ || !head.keep_alive || !connection_->body_is_read()) return;
  auto& connections = pool_->idle[pool_key_];
  if (connections.size() < kMostIdleConnectionsPerOrigin)
    connections.push_back({std::move(connection_), now()});
}

Task<std::expected<HttpClient::Reply, SendError>> HttpClient::send(HttpCall call) {
  Reply reply;
  reply.pool_ = pool_;
  reply.pool_key_ = call.url.origin() + " " + call.ca_file + " " + call.route;
  reply.connection_ = pool_->take(reply.pool_key_);
  if (!reply.connection_) {
    auto stream = co_await open_stream(call);
    if (!stream) co_return std::unexpected(SendError{stream.error().message});
    reply.connection_ = std::make_unique<HttpReader>(std::move(*stream));
  }
  if (call.cancel.requested()) co_return std::unexpected(SendError{"cancelled"});
  Stream& stream = reply.connection_->stream();
  reply.cancel_watch_ = call.cancel.watch([&stream] { stream.close(); });

  // A server may answer and close before it has read all, so a failed write still reads.
  const bool written = co_await write_request(stream, call);
  const auto expect = call.method == "HEAD" ? HttpReader::Expect::response_without_body
                                            : HttpReader::Expect::response;
  while (true) {
    auto head = co_await reply.connection_->read_head(expect);
    if (!head) {
      const std::string& problem = head.error().message;
      co_return std::unexpected(
          SendError{problem.empty() ? "the server closed the connection" : problem, true});
    }
    const bool switched = head->status == 101 && !call.upgrade.empty();
    if (head->status / 100 == 1 && !switched) continue;
    reply.head = std::move(*head);
    reply.head.keep_alive = reply.head.keep_alive && written && !switched;
    co_return std::move(reply);
  }
}

}  // namespace clawgate
