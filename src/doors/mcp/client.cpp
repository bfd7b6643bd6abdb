#include "doors/mcp/client.h"

namespace clawgate {
namespace {

constexpr size_t kMostQueuedNotifications = 10'000;

}  // namespace

void Outbox::push(Json message) {
  if (closed_ || (messages_.size() >= kMostQueuedNotifications && !message.has("id"))) return;
  messages_.push_back(std::move(message));
  changed_.notify();
}

Task<std::optional<Json>> Outbox::next(Millis timeout) {
  if (messages_.empty() && !closed_) co_await changed_.wait(timeout);
  if (messages_.empty()) co_return std::nullopt;
  Json message = std::move(messages_.front());
  messages_.pop_front();
  co_return message;
}

void Outbox::close() {
  closed_ = true;
  changed_.notify();
}

}  // namespace clawgate
