#include "store/chat_messages.h"

namespace clawgate {
namespace {

// WhatsApp redelivers for seven days.
constexpr Millis kChatMemory = 30 * kDay;

}  // namespace

void ChatMessages::add(const ChatMessage& message) {
  database_.transaction([&] {
    database_.run("DELETE FROM chat_messages WHERE taken < ?", {now() - kChatMemory});
    database_.run(
        "INSERT INTO chat_messages (channel, id, chat, sender, text, forwarded, received) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        {message.channel, message.id, message.chat, message.sender, message.text,
         message.forwarded ? 1 : 0, now()});
  });
}

std::optional<ChatMessage> ChatMessages::take() {
  while (const auto row = database_.row(
             "SELECT * FROM chat_messages WHERE taken IS NULL ORDER BY received LIMIT 1")) {
    const Json& found = *row;
    if (database_.run("UPDATE chat_messages SET taken = ?, text = '' "
                      "WHERE channel = ? AND id = ? AND taken IS NULL",
                      {now(), found["channel"], found["id"]}) == 0)
      continue;
    return ChatMessage{found["channel"].text(),     found["id"].text(),
                       found["chat"].text(),        found["sender"].text(),
                       found["text"].text(),        found["forwarded"].integer() == 1,
                       *found["received"].integer()};
  }
  return std::nullopt;
}

void ChatMessages::note_session(const ChatMessage& message, const std::string& session) {
  database_.run("UPDATE chat_messages SET session = ? WHERE channel = ? AND id = ?",
                {session, message.channel, message.id});
}

std::optional<std::string> ChatMessages::chat_of(const std::string& session,
                                                 const std::string& channel) {
  const auto row = database_.row("SELECT chat FROM chat_messages WHERE session = ? AND channel = ?",
                                 {session, channel});
  return row ? std::optional((*row)["chat"].text()) : std::nullopt;
}

}  // namespace clawgate
