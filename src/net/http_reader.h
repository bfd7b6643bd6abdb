// Reads HTTP/1.1 messages from a stream, one after another, a piece at a time.
#pragma once

#include <memory>
#include <string>

#include "net/http_head.h"
#include "net/loop.h"
#include "net/stream.h"

namespace clawgate {

class HttpReader {
 public:
  enum class Expect { request, response, response_without_body };

  explicit HttpReader(std::unique_ptr<Stream> stream);
  ~HttpReader();

  // An error with no message means that the peer closed between messages.
  Task<Result<HttpHead>> read_head(Expect expect);
  // Empty at the end of the body.
  Task<Result<std::string>> read_body_part();
  // Fails with kBodyTooLarge past the limit.
  Task<Result<std::string>> read_body(size_t limit);
  bool body_is_read() const;

  // Reads more into the buffer. False at the end of the stream. Callers may overlap.
  Task<bool> fill();
  // What was read past the last message, for a tunnel.
  std::string take_buffered();
  size_t buffered() const { return end_ - start_; }
  Stream& stream() { return *stream_; }

 private:
  struct Parser;
  Task<Result<>> parse_more();

  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Parser> parser_;
  std::string buffer_;
  size_t start_ = 0;
  size_t end_ = 0;
  bool filling_ = false;
  bool ended_ = false;
  bool broken_ = false;
  Signal filled_;
};

// "Not Found" for 404.
std::string_view status_text(int status);

inline constexpr std::string_view kBodyTooLarge = "the body is too large";

}  // namespace clawgate
