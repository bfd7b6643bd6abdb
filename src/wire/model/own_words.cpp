#include "wire/model/own_words.h"

#include <algorithm>

#include "base/text.h"

namespace clawgate {
namespace {

struct HostBlock {
  std::string_view opening;
  // Empty when the block runs to the message's end.
  std::string_view closing;
};

constexpr HostBlock kHostBlocks[] = {
    {"<system-reminder>", "</system-reminder>"},
    {"<local-command-stdout>", "</local-command-stdout>"},
    {"<bash-stdout>", "</bash-stdout>"},
    {"<task-notification>", "</task-notification>"},
    {"<environment_context>", "</environment_context>"},
    {"<user_instructions>", "</user_instructions>"},
    {"# AGENTS.md instructions", "</INSTRUCTIONS>"},
    {"<session_context>", "</session_context>"},
    {"<state_snapshot>", "</state_snapshot>"},
    {"<tool_response>", "</tool_response>"},
    {"--- Content from referenced files ---", ""},
    {"\n\nRuntime: agent=", ""},
    {"This session is being continued from a previous conversation", ""},
    {"Another language model started to solve this problem", ""}};

}  // namespace

std::string own_words(std::string_view message) {
  std::string words(message);
  for (const auto& [opening, closing] : kHostBlocks) {
    std::string kept;
    std::string_view rest = words;
    if (!rest.contains(opening)) continue;
    while (!rest.empty()) {
      const size_t start = std::min(rest.find(opening), rest.size());
      kept += rest.substr(0, start);
      rest.remove_prefix(start);
      // A block's text may hold its closing tag, so the last one before the next block counts.
      const std::string_view block = rest.substr(0, rest.find(opening, 1));
      const size_t close = closing.empty() ? std::string_view::npos : block.rfind(closing);
      rest.remove_prefix(close == std::string_view::npos ? block.size() : close + closing.size());
    }
    words = std::move(kept);
  }
  return std::string(trim(words));
}

}  // namespace clawgate
