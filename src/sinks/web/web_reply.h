// A web server's reply as the agent may see it: unchanged, but for credentials that it echoes.
#pragma once

#include <optional>

#include "net/http_client.h"
#include "net/relay.h"
#include "sinks/web/echo_mask.h"

namespace clawgate {

class WebReply {
 public:
  WebReply(HttpClient::Reply reply, const std::vector<Secret>& secrets);

  // Call it first. It fails when the reply could hide a credential and cannot be searched.
  Task<Result<>> prepare(bool has_body);

  const HttpHead& head() const { return reply_.head; }
  // Empty at the end of the body.
  Task<Result<std::string>> read_part();
  Task<Result<std::string>> read_all(size_t limit);
  Task<Result<std::string>> read_decoded();
  // From now on it reads as this.
  void replace(HttpHeaders headers, std::string body);
  // After a 101.
  Task<> relay_to(HttpReader& client);

 private:
  HttpClient::Reply reply_;
  std::optional<EchoMask> mask_;
  // A body that had to be read whole.
  std::optional<std::string> unread_;
};

// Whether JSON and a human can be given these bytes as they are.
bool is_plain_text(std::string_view bytes);

}  // namespace clawgate
