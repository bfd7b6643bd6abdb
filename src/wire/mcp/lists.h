// The four things that a server lists.
#pragma once

#include <array>
#include <string_view>

namespace clawgate::mcp {

struct ListKind {
  std::string_view method;
  // The result's array.
  std::string_view key;
  // What tells one item from another.
  std::string_view identity;
  std::string_view capability;
  std::string_view changed_notification;
  // The flag of `subscriptions/listen` that asks for that notification.
  std::string_view listen_flag;
};

enum ListIndex : size_t { kTools, kPrompts, kResources, kTemplates };

inline constexpr std::array<ListKind, 4> kLists{{
    {"tools/list", "tools", "name", "tools", "notifications/tools/list_changed",
     "toolsListChanged"},
    {"prompts/list", "prompts", "name", "prompts", "notifications/prompts/list_changed",
     "promptsListChanged"},
    {"resources/list", "resources", "uri", "resources", "notifications/resources/list_changed",
     "resourcesListChanged"},
    {"resources/templates/list", "resourceTemplates", "uriTemplate", "resources",
     "notifications/resources/list_changed", "resourcesListChanged"},
}};

}  // namespace clawgate::mcp
