// The clients that want to hear of changed lists and updated resources.
#pragma once

#include <list>

#include "doors/mcp/client.h"
#include "sinks/mcp/servers.h"

namespace clawgate {

// A legacy client, or one `subscriptions/listen` request.
struct Watcher {
  // Null while a legacy client has no stream open.
  std::shared_ptr<Outbox> outbox;
  // The listen request's id; null in the legacy era.
  Json subscription;
  std::set<std::string, std::less<>> notifications;
  // The server of each URI.
  std::map<std::string, std::string> resources;
};

class Watchers {
 public:
  explicit Watchers(McpServers& servers);
  ~Watchers();

  // It is told of changes for as long as it is held.
  std::shared_ptr<Watcher> add();
  // The server's subscription ends with its last watcher.
  void unwatch(Watcher& watcher, const std::string& uri);

 private:
  void tell(const std::string& server, const Json& notification) const;

  McpServers& servers_;
  std::list<Watcher> watchers_;
};

}  // namespace clawgate
