// One thing that an agent wants done, in the same form whichever door it came through.
#pragma once

#include <string>

#include "base/error.h"
#include "base/json.h"

namespace clawgate {

struct Action {
  enum class Kind { tool, command, http };

  static Action tool_call(std::string name, Json arguments);
  static Action shell_command(std::string line, std::string cwd);
  // Ignores keys that no action has.
  static Result<Action> from_json(const Json& json);

  Json to_json() const;
  // One line for a human; not yet safe for a terminal.
  std::string summary() const;

  Kind kind = Kind::tool;
  std::string cwd;

  std::string tool;
  Json arguments = Json::object();
  // What the agent replies to a server that asked for more input: `inputResponses` and
  // `requestState`. Null in a first call.
  Json answers;

  std::string command;

  std::string method;
  std::string url;
  Json headers = Json::object();
  std::string body;
};

}  // namespace clawgate
