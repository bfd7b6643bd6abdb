// What training chose: for each kind of task and trust that it saw, which tools to expose.
#pragma once

#include <compare>
#include <map>
#include <string>

#include "governor/scope.h"

namespace clawgate {

struct TaskState {
  auto operator<=>(const TaskState&) const = default;

  std::string kind;
  int trust = 0;
};

struct LearnedScopes {
  // Refuses a text of another version, or one that has changed since it was written.
  static Result<LearnedScopes> parse(std::string text);
  std::string text() const;

  // The task, with the choices for its kinds in place of any that it had.
  TaskDescriptor applied_to(TaskDescriptor task) const;

  std::map<TaskState, ToolChoices> choices;
};

}  // namespace clawgate
