#include "store/session_words.h"

#include "base/crypto.h"
#include "base/limits.h"
#include "base/text.h"

namespace clawgate {
namespace {

constexpr size_t kLongestUserMessage = 32 * limits::kKiB;
constexpr size_t kMostUserText = 128 * limits::kKiB;

}  // namespace

SessionWords::Words SessionWords::of(const Caller& caller, bool trust_runtime) {
  Words words;
  std::string messages;
  for (const Json& row : database_.rows(
           "SELECT kind, words FROM session_words WHERE session = ? ORDER BY ordinal DESC",
           {caller.session})) {
    if (row["kind"].text() == "tool") {
      words.tools.push_back(row["words"].text());
    } else if (trust_runtime && messages.size() < kMostUserText) {
      messages.insert(0, "\n\n" + row["words"].text());
    }
  }
  words.text = caller.task + messages;
  return words;
}

void SessionWords::add_message(const Caller& caller, const std::string& text) {
  std::string_view kept = prefix_of(trim(text), kLongestUserMessage);
  // Half an address would be another address.
  if (kept.size() < trim(text).size()) kept = kept.substr(0, kept.find_last_of(" \n") + 1);
  if (!kept.empty()) add(caller.session, "message", std::string(kept));
}

void SessionWords::list_tools(const std::string& session, const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) add(session, "tool", glob);
}

void SessionWords::add(const std::string& session, const char* kind, const std::string& words) {
  const std::string digest = sha256_hex(words);
  if (database_.row("SELECT 1 FROM session_words WHERE session = ? AND kind = ? AND digest = ?",
                    {session, kind, digest})) {
    return;
  }
  database_.run(
      "INSERT INTO session_words (session, kind, digest, ordinal, words) "
      "VALUES (?, ?, ?, (SELECT COUNT(*) FROM session_words WHERE session = ?), ?) "
      "ON CONFLICT DO NOTHING",
      {session, kind, digest, session, words});
}

}  // namespace clawgate
