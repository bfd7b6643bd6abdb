#include "policy/action.h"

#include <algorithm>

#include "base/text.h"

namespace clawgate {
namespace {

Result<Action> http_action(const Json& json) {
  const Json& headers = json["headers"];
  const auto is_text = [](const Json::Member& header) { return header.value.is_string(); };
  if (!headers.is_null() &&
      !(headers.is_object() && std::ranges::all_of(headers.members(), is_text))) {
    return fail("\"headers\" must be an object of strings");
  }
  return Action{.kind = Action::Kind::http,
                .method = json["method"].is_null() ? "GET" : uppercase(json["method"].text()),
                .url = json["url"].text(),
                .headers = headers.is_null() ? Json::object() : headers,
                .body = json["body"].text()};
}

}  // namespace

Action Action::tool_call(std::string name, Json arguments) {
  return {.tool = std::move(name),
          .arguments = arguments.is_null() ? Json::object() : std::move(arguments)};
}

Action Action::shell_command(std::string line, std::string cwd) {
  return {.kind = Kind::command, .cwd = std::move(cwd), .command = std::move(line)};
}

Result<Action> Action::from_json(const Json& json) {
  for (const char* key : {"tool", "command", "url", "cwd", "method", "body"}) {
    if (!json[key].is_null() && !json[key].is_string()) return fail("\"{}\" must be a string", key);
  }
  const auto kinds =
      std::ranges::count_if(std::initializer_list<const char*>{"tool", "command", "url"},
                            [&](const char* key) { return json[key].is_string(); });
  if (kinds != 1) return fail(R"(an action is an object with one of "tool", "command" and "url")");
  if (json["url"].is_string()) return http_action(json);
  if (json["command"].is_string()) return shell_command(json["command"].text(), json["cwd"].text());

  if (json["tool"].text().empty()) return fail("\"tool\" is empty");
  Action action = tool_call(json["tool"].text(), json["arguments"]);
  if (!action.arguments.is_object()) return fail("\"arguments\" must be an object");
  action.cwd = json["cwd"].text();
  return action;
}

Json Action::to_json() const {
  Json json;
  switch (kind) {
    case Kind::tool: json.set("tool", tool).set("arguments", arguments); break;
    case Kind::command: json.set("command", command); break;
    case Kind::http:
      json.set("method", method).set("url", url).set("headers", headers).set("body", body);
      break;
  }
  if (!answers.is_null()) json.set("answers", answers);
  if (!cwd.empty()) json.set("cwd", cwd);
  return json;
}

std::string Action::summary() const {
  if (kind == Kind::command) return command;
  if (kind == Kind::http) return method + " " + url;
  return tool + " " + arguments.line();
}

}  // namespace clawgate
