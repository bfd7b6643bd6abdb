#include "net/http_reader.h"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <cstring>
#include <variant>

#include "base/limits.h"

namespace clawgate {
namespace {

namespace http = boost::beast::http;
using BeastText = boost::beast::string_view;
using BeastError = boost::beast::error_code;

constexpr size_t kFirstReadSize = 4 * limits::kKiB;
constexpr size_t kLargestReadSize = 2 * limits::kHttpHead;
constexpr size_t kUsualHeaders = 12;

template <bool IsRequest>
class MessageParser final : public http::basic_parser<IsRequest> {
 public:
  MessageParser(HttpHead& head, std::string& body) : head_(head), body_(body) {
    this->header_limit(limits::kHttpHead);
    this->body_limit(UINT64_MAX);
    head.headers.fields.reserve(kUsualHeaders);
  }

 private:
  void on_request_impl(http::verb, BeastText method, BeastText target, int version,
                       BeastError&) override {
    head_.method = method;
    head_.target = target;
    head_.is_http_1_0 = version == 10;
  }
  void on_response_impl(int status, BeastText, int, BeastError&) override { head_.status = status; }
  void on_field_impl(http::field, BeastText name, BeastText value, BeastError&) override {
    if (!this->is_header_done()) head_.headers.fields.push_back({name, value});
  }
  void on_header_impl(BeastError&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, BeastError&) override {}
  size_t on_body_impl(BeastText bytes, BeastError&) override {
    body_.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  void on_chunk_header_impl(uint64_t, BeastText, BeastError&) override {}
  size_t on_chunk_body_impl(uint64_t, BeastText bytes, BeastError& error) override {
    return on_body_impl(bytes, error);
  }
  void on_finish_impl(BeastError&) override {}

  HttpHead& head_;
  std::string& body_;
};

}  // namespace

std::string_view status_text(int status) {
  return http::obsolete_reason(http::int_to_status(status));
}

struct HttpReader::Parser {
  explicit Parser(Expect expect) {
    if (expect == Expect::request) return;
    either.emplace<MessageParser<false>>(head, body).skip(expect == Expect::response_without_body);
  }
  auto with(auto use) { return std::visit(use, either); }
  bool done() {
    return with([](auto& parser) { return parser.is_done(); });
  }

  HttpHead head;
  std::string body;
  std::optional<uint64_t> declared_length;
  bool reads_whole = false;
  std::variant<MessageParser<true>, MessageParser<false>> either{std::in_place_index<0>, head,
                                                                 body};
};

HttpReader::HttpReader(std::unique_ptr<Stream> stream)
    : stream_(std::move(stream)), buffer_(kFirstReadSize, '\0') {}

HttpReader::~HttpReader() = default;

Task<bool> HttpReader::fill() {
  if (filling_) {
    co_await filled_.wait();
    co_return !ended_;
  }
  if (ended_) co_return false;
  // A read that filled the buffer suggests a large body, so the next one gets more room.
  if (end_ == buffer_.size()) buffer_.resize(std::min(buffer_.size() * 4, kLargestReadSize));
  std::memmove(buffer_.data(), buffer_.data() + start_, buffered());
  end_ -= std::exchange(start_, 0);
  filling_ = true;
  const auto count = co_await stream_->read_some(std::span(buffer_).subspan(end_));
  filling_ = false;
  filled_.notify();
  end_ += count.value_or(0);
  broken_ = !count;
  ended_ = count.value_or(0) == 0;
  co_return !ended_;
}

// Parses what is buffered, and reads only when that gave nothing to pass on.
Task<Result<>> HttpReader::parse_more() {
  BeastError error = http::error::need_more;
  if (buffered() > 0) {
    error = {};
    start_ += parser_->with([&](auto& parser) {
      return parser.put(boost::asio::buffer(&buffer_[start_], buffered()), error);
    });
  }
  if (error == http::error::need_more) {
    if ((!parser_->body.empty() && !parser_->reads_whole) || co_await fill()) co_return Result<>();
    if (!parser_->with([](auto& parser) { return parser.got_some(); })) co_return fail("");
    if (broken_) co_return fail("the connection was lost");
    error = {};
    parser_->with([&](auto& parser) { parser.put_eof(error); });
  }
  if (error) co_return fail("{}", error.message());
  co_return Result<>();
}

Task<Result<HttpHead>> HttpReader::read_head(Expect expect) {
  parser_ = std::make_unique<Parser>(expect);
  while (!parser_->with([](auto& parser) { return parser.is_header_done(); })) {
    if (auto parsed = co_await parse_more(); !parsed) co_return fail(parsed.error());
  }
  HttpHead& head = parser_->head;
  parser_->with([&](auto& parser) {
    if (const auto length = parser.content_length()) head.content_length = *length;
    head.chunked = parser.chunked();
    head.keep_alive = parser.keep_alive();
    parser.eager(true);
  });
  parser_->declared_length = head.content_length;
  co_return std::move(head);
}

bool HttpReader::body_is_read() const {
  return parser_->done() && parser_->body.empty();
}

Task<Result<std::string>> HttpReader::read_body_part() {
  while (parser_->body.empty() && !parser_->done()) {
    if (auto parsed = co_await parse_more(); !parsed) co_return fail(parsed.error());
  }
  co_return std::exchange(parser_->body, {});
}

Task<Result<std::string>> HttpReader::read_body(size_t limit) {
  if (parser_->declared_length > limit && !parser_->done()) co_return fail("{}", kBodyTooLarge);
  parser_->reads_whole = true;
  // Untouched pages cost nothing, so a length that is never sent does no harm.
  if (!parser_->done()) parser_->body.reserve(parser_->declared_length.value_or(0));
  while (!parser_->done() && parser_->body.size() <= limit) {
    if (auto parsed = co_await parse_more(); !parsed) co_return fail(parsed.error());
  }
  if (parser_->body.size() > limit) co_return fail("{}", kBodyTooLarge);
  co_return std::exchange(parser_->body, {});
}

std::string HttpReader::take_buffered() {
  std::string bytes = buffer_.substr(start_, buffered());
  start_ = end_;
  return bytes;
}

}  // namespace clawgate
