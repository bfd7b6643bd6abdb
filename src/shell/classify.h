// A command line -> its effects. Nothing is run. What cannot be parsed or resolved comes back as a
// part of type `unknown`, so there is no error to handle.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shell/paths.h"
#include "shell/span.h"

namespace clawgate::shell {

class ProgramRules;

// One effect of one command on the line. A command may have several.
struct Part {
  Effect effect;
  // The program, its subcommands, then the other arguments, as the program would get them; `…`
  // stands for what is not known. Empty for a redirection or an assignment.
  std::shared_ptr<const std::vector<std::string>> words;
  // The argument that brings this effect about; empty when it is the command's usual one.
  std::string cause;
  // For text run by `bash -c` or `eval`, the span of that command.
  Span span;
  std::vector<std::string> hosts;
  // A wrapper such as `timeout`, or a usual effect that a graver one replaces. The policy need not
  // allow it, but may forbid it.
  bool incidental = false;
};

// At least one part is not incidental. `own_programs` are the user's rules, and may be null.
std::vector<Part> classify(std::string_view line, const Surroundings& around,
                           const ProgramRules* own_programs = nullptr);

}  // namespace clawgate::shell
