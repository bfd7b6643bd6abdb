#include "approvals/channels/channels.h"

namespace clawgate {

Task<> Channels::follow_policy() {
  constexpr Millis kPolicyPoll = 250;
  std::shared_ptr<const Policy> applied;
  while (true) {
    if (const auto policy = services_.policy(); std::exchange(applied, policy) != policy)
      apply(*policy);
    co_await sleep_for(kPolicyPoll);
  }
}

void Channels::apply(const Policy& policy) {
  auto before = std::exchange(running_, {});
  for (const auto& entry : policy.channels) {
    const auto same = before.find(entry->name);
    if (same != before.end() && same->second->entry() == *entry) {
      running_.insert(before.extract(same));
    } else {
      running_[entry->name] = std::make_shared<RunningChannel>(services_, entry);
      running_[entry->name]->start(is_server_);
    }
  }
  for (const auto& [name, channel] : before) channel->stop();
}

std::shared_ptr<RunningChannel> Channels::find(const std::string& name) const {
  const auto found = running_.find(name);
  return found == running_.end() ? nullptr : found->second;
}

Json Channels::health() const {
  Json list = Json::array();
  for (const auto& [name, channel] : running_)
    list.push(Json::object({{"name", name}, {"problem", channel->problem()}}));
  return list;
}

}  // namespace clawgate
