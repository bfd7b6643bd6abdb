// Messages from listed people, each of which starts at most one task, across restarts and replicas.
#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "store/database.h"

namespace clawgate {

struct ChatMessage {
  std::string channel;
  // The service's own, which a redelivery repeats.
  std::string id;
  std::string chat;
  // The person's name in the policy.
  std::string sender;
  // Empty for a picture, a voice note and the like.
  std::string text;
  // Then the text is somebody else's words.
  bool forwarded = false;
  Millis received = 0;
};

class ChatMessages {
 public:
  explicit ChatMessages(Database& database) : database_(database) {}

  // Does nothing for one that was added before.
  void add(const ChatMessage& message);
  // The oldest that no process has taken.
  std::optional<ChatMessage> take();
  void note_session(const ChatMessage& message, const std::string& session);
  // The chat on this channel whose message started the session, if one did.
  std::optional<std::string> chat_of(const std::string& session, const std::string& channel);

 private:
  Database& database_;
};

}  // namespace clawgate
