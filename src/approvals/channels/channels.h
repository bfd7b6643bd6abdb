// The policy's channels, kept running as the policy changes.
#pragma once

#include <map>

#include "approvals/channels/running_channel.h"

namespace clawgate {

class Channels {
 public:
  explicit Channels(ChannelServices services) : services_(std::move(services)) {}

  // Never ends.
  Task<> follow_policy();
  // For a server, before the above: no other process opens a webhook's port.
  void serve_webhooks() { is_server_ = true; }

  // Null when the policy has none of this name.
  std::shared_ptr<RunningChannel> find(const std::string& name) const;
  // Each has a `name` and a `problem`, which is empty while it works.
  Json health() const;

 private:
  void apply(const Policy& policy);

  ChannelServices services_;
  bool is_server_ = false;
  std::map<std::string, std::shared_ptr<RunningChannel>> running_;
};

}  // namespace clawgate
