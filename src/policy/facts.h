// All that decide() needs to know beyond the policy and the action. gather_facts() looks at the
// file system so that decide() never has to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "policy/action.h"
#include "policy/host_tools.h"
#include "policy/policy.h"
#include "shell/classify.h"

namespace clawgate {

// Where the gateway runs. All are real paths.
struct Surroundings {
  static Surroundings of_this_process(const std::string& state_folder);

  std::string home;
  // For an action that has no `cwd`.
  std::string cwd;
  // The state folder, and the default places of the state and the policy.
  std::vector<std::string> own_folders;
  std::vector<std::string> scratch = shell::scratch_folders();
  std::string program = program_path();
};

// What a door knows of a tool beyond the name that the agent used.
struct ToolOrigin {
  // Empty when the tool is not known to be an MCP server's.
  std::string server;
  // The name without the server's prefix.
  std::string own_name;
  // The server's hints.
  Json annotations;
};

struct Facts {
  ToolOrigin origin;
  // A shell command counts as a call to `exec`.
  NormalizedCall call;
  // One for each of the call's files.
  std::vector<shell::Effect> file_effects;
  // One list for each of the call's commands.
  std::vector<std::vector<shell::Part>> command_parts;
  // The first of Clawgate's own files that an argument names, or empty.
  std::string own_path_named;
  // For each argument that a rule wants `under` a folder: every real path that it could mean.
  std::map<std::string, std::vector<std::string>> path_meanings;
};

// The call and its origin, which need no look at the disk.
Facts facts_of_name(const Policy& policy, const std::string& tool, const Json& arguments,
                    ToolOrigin origin);

Facts gather_facts(const Policy& policy, const Surroundings& surroundings, const Action& action,
                   ToolOrigin origin = {});

// Clawgate's own folders and the policy's files.
std::vector<std::string> own_paths(const Policy& policy, const Surroundings& surroundings);

// The folders named on a stdio server's command line.
std::vector<std::string> folders_served(const ServerEntry& server,
                                        const Surroundings& surroundings);

// The server whose prefix the name starts with, if any.
ToolOrigin origin_by_prefix(const Policy& policy, const std::string& tool);

std::string default_state_folder();
std::string default_policy_file();
inline constexpr std::string_view kProjectPolicyName = ".clawgate.yaml";

}  // namespace clawgate
