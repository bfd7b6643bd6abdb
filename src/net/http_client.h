// An HTTP/1.1 client that keeps connections open. It never follows a redirect and never sends a
// request twice.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "net/http_reader.h"
#include "net/url.h"

namespace clawgate {

struct HttpCall {
  std::string method = "GET";
  Url url;
  // The client adds Host and the framing headers.
  HttpHeaders headers;
  std::string body;
  // An authority to trust beside the system's.
  std::string ca_file;
  // Closes the connection, at any point of the call or of reading its reply.
  Cancel cancel;
};

struct SendError {
  std::string message;
  // False when no byte of the request left, so it certainly had no effect.
  bool may_have_arrived = false;
};

class HttpClient {
  struct Pool;

 public:
  // Its connection is used again if the body was read to the end.
  class Reply {
   public:
    Reply(Reply&&) = default;
    ~Reply();

    // Empty at the end of the body.
    Task<Result<std::string>> read_part() { return connection_->read_body_part(); }
    Task<Result<std::string>> read_all(size_t limit) { return connection_->read_body(limit); }

    HttpHead head;

   private:
    friend class HttpClient;
    Reply() = default;

    std::shared_ptr<Pool> pool_;
    std::string pool_key_;
    std::unique_ptr<HttpReader> connection_;
    Cancel::Watch cancel_watch_;
  };

  // A request that meets the server's own idle time-out is lost, so stay below that. Node's and
  // uvicorn's is 5 seconds.
  explicit HttpClient(Millis idle_limit = 4 * kSecond);

  Task<std::expected<Reply, SendError>> send(HttpCall call);

 private:
  std::shared_ptr<Pool> pool_;
};

}  // namespace clawgate
