#include "wire/model/working_folder.h"

#include <algorithm>

#include "base/text.h"
#include "wire/model/fields.h"

namespace clawgate {
namespace {

// What stands right before the path's first slash, in Claude Code, Codex, Gemini CLI and OpenClaw.
constexpr std::string_view kFolderLabels[] = {"Primary working directory: ", "<cwd>",
                                              "**Workspace Directories:**\n  - ",
                                              "Your working directory is: ", "Working directory: "};
constexpr size_t kOpeningMessages = 2;
constexpr size_t kLongestPath = 4096;

std::string_view folder_in(const Json& content) {
  for (const Json& part : each(content)) {
    const std::string_view text = (part.is_string() ? part : part["text"]).text();
    for (const std::string_view label : kFolderLabels) {
      const size_t start = text.find(label);
      if (start == std::string_view::npos) continue;
      const std::string_view rest = text.substr(start + label.size(), kLongestPath);
      if (rest.starts_with('/')) return trim(rest.substr(0, rest.find_first_of("<\n")));
    }
  }
  return {};
}

}  // namespace

std::string stated_working_folder(const ModelRequest& request) {
  std::vector<const Json*> places = request.content().instructions;
  const auto& messages = request.content().user_messages;
  std::copy_n(messages.begin(), std::min(messages.size(), kOpeningMessages),
              std::back_inserter(places));
  for (const Json* place : places) {
    if (const std::string_view folder = folder_in(*place); !folder.empty()) {
      return std::string(folder);
    }
  }
  return {};
}

}  // namespace clawgate
