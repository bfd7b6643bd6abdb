// An agent host, as rules/hosts.yaml describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hosts/settings_text.h"

namespace clawgate {

struct AgentHost {
  // The user's own settings, or with `project` that project's. Nothing if the host has none there.
  std::optional<std::string> settings_file(const std::string& project = "") const;
  // Whether the hook is a plugin, and no command.
  bool takes_plugin() const { return entry.is_string(); }

  std::string name;
  std::string title;
  std::string folder;
  std::string variable;
  std::string file;
  std::string project_file;
  Json defaults;
  KeyPath list;
  // Empty when the host shows a hook no prompts.
  KeyPath prompts;
  Json entry;
  std::string suffix;
  std::vector<std::pair<KeyPath, Json>> off;
  std::string then;
};

std::vector<AgentHost> agent_hosts();
// In any letter case. Throws Failure, which lists the known ones.
AgentHost agent_host_named(std::string_view name);

}  // namespace clawgate
