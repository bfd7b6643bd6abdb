#include "doors/mcp/watchers.h"

#include <algorithm>

namespace clawgate {

Watchers::Watchers(McpServers& servers) : servers_(servers) {
  servers_.on_notification = [this](const std::string& server, const Json& notification) {
    tell(server, notification);
  };
}

Watchers::~Watchers() {
  servers_.on_notification = nullptr;
}

std::shared_ptr<Watcher> Watchers::add() {
  const auto place = watchers_.emplace(watchers_.end());
  return {&*place, [this, place](Watcher* watcher) {
            for (const auto& [uri, server] : std::map(watcher->resources)) unwatch(*watcher, uri);
            watchers_.erase(place);
          }};
}

void Watchers::unwatch(Watcher& watcher, const std::string& uri) {
  if (watcher.resources.erase(uri) == 0) return;
  if (std::ranges::any_of(watchers_,
                          [&](const Watcher& other) { return other.resources.contains(uri); }))
    return;
  for (const auto& upstream : servers_.all(mcp::Era::modern)) upstream->unsubscribe(uri);
}

void Watchers::tell(const std::string& server, const Json& notification) const {
  const std::string& method = notification["method"].text();
  const std::string& uri = notification["params"]["uri"].text();
  for (const Watcher& watcher : watchers_) {
    const auto watched = watcher.resources.find(uri);
    const bool is_wanted = watcher.notifications.contains(method) ||
                           (watched != watcher.resources.end() && watched->second == server);
    if (!watcher.outbox || !is_wanted) continue;
    Json params = uri.empty() ? Json::object() : Json::object({{"uri", uri}});
    if (!watcher.subscription.is_null())
      params.edit("_meta").set(mcp::kSubscriptionKey, watcher.subscription);
    watcher.outbox->push(mcp::notification(method, std::move(params)));
  }
}

}  // namespace clawgate
