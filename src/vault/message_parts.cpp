#include "vault/message_parts.h"

#include <algorithm>

namespace clawgate {
namespace {

bool is_among(std::string_view key, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, key) != 0;
}

MessagePart::Kind kind_of_part(const Json& holder, std::string_view key) {
  using enum MessagePart::Kind;
  const bool is_media = holder["type"].text() == "image" || holder["type"].text() == "audio";
  if (holder[key].is_string()) {
    if (key == "blob" || key == "body_base64" || (key == "data" && is_media)) return blob;
    if (is_among(key, {"text", "message", "data", "content", "systemPrompt", "body"})) return text;
  }
  const auto is_protocols = [](const Json::Member& member) {
    return member.key.starts_with("io.modelcontextprotocol/");
  };
  if (key == "_meta" && std::ranges::all_of(holder[key].members(), is_protocols) &&
      holder[key].is_object())
    return reference;
  if (is_among(key, {"structuredContent", "data", "toolResult"})) return data;
  return is_among(key, {"uri", "url", "elicitationId", "requestState", "requestedSchema",
                        "annotations", "icons", "tools", "modelPreferences"})
             ? reference
             : description;
}

}  // namespace

void for_each_part(Json& message, const std::function<void(const MessagePart&)>& visit) {
  if (message.is_array()) {
    for (Json& item : message.edit_items()) for_each_part(item, visit);
  }
  // Copied, since a visit may change the object.
  std::vector<std::string> keys;
  for (const auto& member : message.members()) keys.push_back(member.key);
  for (const std::string& key : keys) {
    const Json& value = std::as_const(message)[key];
    const bool is_container = value.is_object() || value.is_array();
    const bool is_protocol =
        is_among(key, {"jsonrpc", "id",         "method",     "type",          "mimeType",
                       "role",    "resultType", "cacheScope", "ttlMs",         "isError",
                       "code",    "level",      "mode",       "progressToken", "progress",
                       "total",   "size",       "maxTokens",  "temperature",   "includeContext"});
    if (value.is_null() || (is_protocol && !is_container) || (key == "status" && value.is_number()))
      continue;
    if (is_container && is_among(key, {"result", "error", "params", "content", "contents",
                                       "resource", "messages"})) {
      for_each_part(message.edit(key), visit);
    } else if (key == "inputRequests" && value.is_object()) {
      for (auto& request : message.edit(key).edit_members()) for_each_part(request.value, visit);
    } else {
      visit({kind_of_part(message, key), message, key});
    }
  }
}

void replace_blob(const MessagePart& blob, std::string text) {
  blob.holder.erase(blob.key);
  blob.holder.erase("mimeType");
  if (blob.holder.has("type")) blob.holder.set("type", "text");
  blob.holder.set(blob.key == "body_base64" ? "body" : "text", std::move(text));
}

Json result_holding_only(const Json& result, const Json& content) {
  const Json block = Json::object({{"type", "text"}, {"text", content.dump()}});
  Json rebuilt = Json::object();
  if (result.has("contents")) {
    const auto& contents = result["contents"].items();
    rebuilt.edit("contents")
        .push(Json::object({{"uri", contents.empty() ? Json("") : contents[0]["uri"]},
                            {"mimeType", "application/json"},
                            {"text", content.dump()}}));
  } else if (result.has("messages")) {
    rebuilt.edit("messages").push(Json::object({{"role", "user"}, {"content", block}}));
  } else if (result["status"].is_number()) {
    rebuilt.set("status", result["status"])
        .set("headers", Json::object())
        .set("body", content.dump());
  } else if (result.has("completion")) {
    rebuilt.edit("completion").set("values", Json::array());
  } else {
    rebuilt.edit("content").push(block);
    if (result.has("structuredContent")) rebuilt.set("structuredContent", content);
  }
  for (const char* key : {"isError", "resultType", "ttlMs", "cacheScope"}) {
    if (result.has(key)) rebuilt.set(key, result[key]);
  }
  return rebuilt;
}

}  // namespace clawgate
