// A task's scope in OpenClaw's own terms: tools.deny and the lists of skills in openclaw.json, and
// a block in AGENTS.md. Everything throws Failure with the file and the cause.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "governor/scope.h"
#include "hosts/settings_text.h"
#include "store/database.h"

namespace clawgate {

std::string openclaw_settings_file();

class OpenClawScope {
 public:
  // Pins the skills that are new, and reports those that have changed.
  OpenClawScope(const Policy& policy, const Scope& scope, Database& database);

  // One for each agent's workspace.
  std::vector<std::string> instruction_files() const;

  void restrict(SettingsText& settings) const;
  std::string instructions_with_block(std::string_view instructions) const;

 private:
  void choose_skills(const Policy& policy, const Scope& scope, Database& database);

  Json settings_;
  std::vector<std::string> workspaces_;
  std::string kinds_;
  std::vector<std::string> held_tools_;
  std::vector<std::string> denied_tools_;
  // Nothing when none is hidden.
  std::optional<std::vector<std::string>> shown_skills_;
};

// These two undo the changes, and keep whatever else has been edited since.
std::string instructions_without_block(std::string_view instructions);
void lift_restrictions(SettingsText& settings, const Json& before, const Json& restricted);

}  // namespace clawgate
