#include "wire/mcp/messages.h"

#include <algorithm>

#include "base/version.h"

namespace clawgate::mcp {

bool is_legacy_version(std::string_view version) {
  return std::ranges::count(kLegacyVersions, version) != 0;
}

MessageKind kind_of(const Json& message) {
  const Json& id = message["id"];
  if (message["jsonrpc"].text() != "2.0") return MessageKind::invalid;
  if (!message.has("method")) {
    return message.has("result") != message.has("error") ? MessageKind::response
                                                         : MessageKind::invalid;
  }
  if (!message["method"].is_string() ||
      !(message["params"].is_object() || message["params"].is_null())) {
    return MessageKind::invalid;
  }
  if (!message.has("id")) return MessageKind::notification;
  return id.is_string() || id.is_number() ? MessageKind::request : MessageKind::invalid;
}

Json request(Json id, std::string_view method, Json params) {
  Json message = notification(method, std::move(params));
  message.set("id", std::move(id));
  return message;
}

Json notification(std::string_view method, Json params) {
  Json message = Json::object({{"jsonrpc", "2.0"}, {"method", method}});
  message.set("params", params.is_null() ? Json::object() : std::move(params));
  return message;
}

Json result_reply(Json result) {
  Json reply;
  reply.set("result", std::move(result));
  return reply;
}

Json error_reply(int code, std::string_view message, Json data) {
  Json error = Json::object({{"code", code}, {"message", message}});
  if (!data.is_null()) error.set("data", std::move(data));
  return Json::object({{"error", std::move(error)}});
}

Json response(Json id, Json reply) {
  const char* key = reply.has("error") ? "error" : "result";
  Json message = Json::object({{"jsonrpc", "2.0"}, {"id", std::move(id)}});
  message.set(key, reply.take(key));
  return message;
}

Json tool_error(std::string text) {
  return Json::object(
      {{"content", Json::array({Json::object({{"type", "text"}, {"text", std::move(text)}})})},
       {"isError", true}});
}

bool needs_input(const Json& reply) {
  return reply["result"]["resultType"].text() == "input_required";
}

Json implementation() {
  return Json::object({{"name", "clawgate"}, {"version", kVersion}});
}

std::string_view capability_for(std::string_view method) {
  const bool known = method == "sampling/createMessage" || method == "elicitation/create" ||
                     method == "roots/list";
  return known ? method.substr(0, method.find('/')) : "";
}

int log_severity(std::string_view level) {
  constexpr std::string_view kLevels[] = {"debug", "info",     "notice", "warning",
                                          "error", "critical", "alert",  "emergency"};
  const auto* found = std::ranges::find(kLevels, level);
  return found == std::end(kLevels) ? -1 : static_cast<int>(found - kLevels);
}

}  // namespace clawgate::mcp
