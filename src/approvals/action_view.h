// An action laid out as the thing that it is: a mail, an edit, a command, a request. Every argument
// becomes a part, so nothing is approved unseen.
#pragma once

#include <string>
#include <vector>

#include "base/json.h"

namespace clawgate {

struct ActionView {
  struct Part {
    // "line", "text", "command" or "diff".
    std::string_view form;
    std::string label;
    std::string text;
    // It holds the real value of a handle.
    bool opened = false;
  };

  // `written` is the same action with its handles closed. With `may_read_files`, a file that is
  // written whole is compared with the one on this machine.
  static ActionView of(const Json& action, const Json& written, bool may_read_files);

  // "mail", "edit", "command", "request" or "call".
  std::string_view kind = "call";
  // Completes "the agent wants to ...".
  std::string intent;
  std::vector<Part> parts;
};

}  // namespace clawgate
