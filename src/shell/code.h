// What a piece of code in another language does, as far as its words show. This catches code that
// plainly starts a process, uses the network or deletes; it is no sandbox.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shell/paths.h"
#include "shell/program_rules.h"

namespace clawgate::shell {

struct CodeEffects {
  std::vector<Effect> effects;
  std::vector<FileUse> paths;
  // It may write to the files that its arguments name.
  bool writes_arguments = false;
};

CodeEffects effects_of_code(Language language, std::string_view code);

CodeEffects effects_of_sed(std::string_view script);
CodeEffects effects_of_awk(std::string_view program);

// Without the substitutions and patterns at its start that can run no code.
std::string_view perl_after_plain_edits(std::string_view code);

// A name such as `os.path.join`, or a string's content.
struct CodeWords {
  std::vector<std::string> names;
  std::vector<std::string> strings;
};

// An import gives the name `import.MODULE`, and `x[...]` the name `x.item`.
CodeWords words_of_python(std::string_view code);

}  // namespace clawgate::shell
