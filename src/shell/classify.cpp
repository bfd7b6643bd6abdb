#include "shell/classify.h"

#include <algorithm>

#include "base/error.h"
#include "shell/walk.h"

namespace clawgate::shell {

std::vector<Part> classify(std::string_view line, const Surroundings& around,
                           const ProgramRules* own_programs) {
  Findings findings(around);
  const Source whole{.span = {0, line.size()}};
  try {
    Walk(findings, own_programs).follow_line(line);
  } catch (const Failure& failure) {
    findings.add(whole, unresolved(fmt::format("cannot be followed: {}", failure.what())));
  }
  if (std::ranges::all_of(findings.parts(), &Part::incidental)) {
    findings.add(whole, {ActionType::filesystem_read, {}, "changes nothing outside the shell"});
  }
  return std::move(findings.parts());
}

}  // namespace clawgate::shell
