#include "sinks/web/web_reply.h"

#include "base/text.h"
#include "net/content_coding.h"

namespace clawgate {
namespace {

// Empty when the body is sent as it is.
std::string coding_of(const HttpHeaders& headers) {
  std::vector<std::string> codings;
  for (const auto& [name, value] : headers.fields) {
    if (equal_ignoring_case(name, "Content-Encoding") && !equal_ignoring_case(value, "identity"))
      codings.push_back(lowercase(value));
  }
  return join(codings, ", ");
}

}  // namespace

WebReply::WebReply(HttpClient::Reply reply, const std::vector<Secret>& secrets)
    : reply_(std::move(reply)) {
  if (!secrets.empty()) mask_.emplace(secrets);
}

Task<Result<>> WebReply::prepare(bool has_body) {
  if (!mask_) co_return Result<>();
  HttpHead& head = reply_.head;
  for (auto& [name, value] : head.headers.fields) {
    name = mask_->whole(std::move(name));
    value = mask_->whole(std::move(value));
  }
  const std::string coding = coding_of(head.headers);
  if (coding.empty() || !has_body) co_return Result<>();

  // The server was asked not to compress, and did.
  auto sent = co_await reply_.read_all(limits::kServerMessage);
  if (!sent) co_return fail(sent.error());
  const auto plain = decoded_body(coding, *sent, limits::kServerMessage);
  if (!plain)
    co_return fail("its reply cannot be searched for credentials: {}", plain.error().message);
  unread_ = mask_->whole(*plain);
  if (*unread_ == *plain) {
    unread_ = std::move(*sent);
  } else {
    head.headers.erase("Content-Encoding");
  }
  head.content_length = unread_->size();
  co_return Result<>();
}

Task<Result<std::string>> WebReply::read_part() {
  if (unread_) co_return std::exchange(*unread_, {});
  while (true) {
    auto part = co_await reply_.read_part();
    if (!part || !mask_) co_return part;
    if (part->empty()) co_return mask_->finish();
    if (std::string passed = mask_->feed(*part); !passed.empty()) co_return passed;
  }
}

Task<Result<std::string>> WebReply::read_all(size_t limit) {
  if (unread_) co_return std::exchange(*unread_, {});
  auto body = co_await reply_.read_all(limit);
  if (body && mask_) co_return mask_->whole(std::move(*body));
  co_return body;
}

Task<Result<std::string>> WebReply::read_decoded() {
  auto body = co_await read_all(limits::kServerMessage);
  if (!body) co_return body;
  const std::string coding = coding_of(head().headers);
  reply_.head.headers.erase("Content-Encoding");
  co_return decoded_body(coding, std::move(*body), limits::kServerMessage);
}

void WebReply::replace(HttpHeaders headers, std::string body) {
  reply_.head.headers = std::move(headers);
  reply_.head.content_length = body.size();
  unread_ = std::move(body);
}

Task<> WebReply::relay_to(HttpReader& client) {
  const std::unique_ptr<HttpReader> server = reply_.take_over();
  RelayChecks checks;
  if (mask_)
    checks.edit_from_server = [this](const std::string& piece) {
      return mask_->feed_frames(piece);
    };
  co_await relay(client, *server, std::move(checks));
}

bool is_plain_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto first = first_code_point(bytes);
    if (!first || first->value == 0) return false;
    bytes.remove_prefix(first->size);
  }
  return true;
}

}  // namespace clawgate
