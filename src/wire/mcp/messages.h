// JSON-RPC messages, and the names and numbers that MCP gives them in both of its eras.
#pragma once

#include <string>
#include <string_view>

#include "base/json.h"

namespace clawgate::mcp {

// Revisions up to 2025-11-25 have a handshake and sessions; later ones have neither.
enum class Era { legacy, modern };

inline constexpr std::string_view kModernVersion = "2026-07-28";
// Newest first.
inline constexpr std::string_view kLegacyVersions[] = {"2025-11-25", "2025-06-18", "2025-03-26",
                                                       "2024-11-05"};
bool is_legacy_version(std::string_view version);

inline constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
inline constexpr const char* kClientInfoKey = "io.modelcontextprotocol/clientInfo";
inline constexpr const char* kServerInfoKey = "io.modelcontextprotocol/serverInfo";
inline constexpr const char* kLogLevelKey = "io.modelcontextprotocol/logLevel";
inline constexpr const char* kSubscriptionKey = "io.modelcontextprotocol/subscriptionId";

enum ErrorCode : int {
  kParseError = -32700,
  kInvalidRequest = -32600,
  kMethodNotFound = -32601,
  kInvalidParams = -32602,
  kInternalError = -32603,
  kLegacyResourceNotFound = -32002,
  kHeaderMismatch = -32020,
  kMissingCapability = -32021,
  kUnsupportedVersion = -32022,
};

enum class MessageKind { invalid, request, notification, response };
MessageKind kind_of(const Json& message);

Json request(Json id, std::string_view method, Json params);
Json notification(std::string_view method, Json params = Json::object());

// A reply is a response without its envelope: an object with `result` or with `error`.
Json result_reply(Json result);
Json error_reply(int code, std::string_view message, Json data = {});
Json response(Json id, Json reply);

// A tool's result that the model reads as a failure.
Json tool_error(std::string text);
bool needs_input(const Json& reply);

// Clawgate's name and version.
Json implementation();

// The client capability that a server's request needs, or empty for another method.
std::string_view capability_for(std::string_view method);
// Higher is more severe; -1 for what is not a level.
int log_severity(std::string_view level);

}  // namespace clawgate::mcp
