// Reads the MCP servers out of a client's settings, as entries for the policy's `servers`.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace clawgate {

struct ImportedServers {
  // By name.
  Json servers = Json::object();
  // What was left out or renamed, for the user.
  std::vector<std::string> notes;
};

// Adds the file's servers. `project` picks the folder's own servers from Claude Code's settings.
Result<> import_servers(const std::string& file, const std::string& project,
                        ImportedServers& imported);

// The clients' settings files that exist for this user and this folder.
std::vector<std::string> client_settings_files(const std::string& home, const std::string& project);

}  // namespace clawgate
