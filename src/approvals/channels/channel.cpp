#include "approvals/channels/channel.h"

namespace clawgate {

std::vector<std::string> ApprovalChannel::recipients() const {
  std::vector<std::string> ids;
  ids.reserve(entry_.people.size());
  for (const auto& [id, name] : entry_.people) ids.push_back(id);
  return ids;
}

Task<Delivery<>> ApprovalChannel::say(const std::string& /*chat*/, const std::string& /*text*/) {
  co_return channel_fault("this channel has no chats");
}

const std::string* ApprovalChannel::name_of_person(const std::string& id) const {
  const auto person = entry_.people.find(id);
  return person == entry_.people.end() ? nullptr : &person->second;
}

Task<> sleep_unless(Cancel stop, Millis duration) {
  if (stop.requested()) co_return;
  Signal stopped;
  const Cancel::Watch on_stop = stop.watch([&stopped] { stopped.notify(); });
  co_await stopped.wait(duration);
}

std::unique_ptr<ApprovalChannel> make_channel(const ApprovalChannel::Context& context) {
  switch (context.entry.kind) {
    case ChannelEntry::Kind::ntfy: return ntfy_channel(context);
    case ChannelEntry::Kind::telegram: return telegram_channel(context);
    case ChannelEntry::Kind::slack: return slack_channel(context);
    case ChannelEntry::Kind::whatsapp: return whatsapp_channel(context);
    case ChannelEntry::Kind::command: return command_channel(context);
  }
  return nullptr;
}

}  // namespace clawgate
