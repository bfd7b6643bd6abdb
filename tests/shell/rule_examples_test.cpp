// Runs the `examples` of each file in rules/shell/programs.
#include "shell/fixture.h"
#include "shell/program_rules.h"
#include "shell/rule_files.h"
#include "support/support.h"

namespace clawgate::shell {
namespace {

TEST(RuleFiles, EveryEntryIsWellFormed) {
  const auto checked = ProgramRules::built_in().check();
  EXPECT_TRUE(checked) << checked.error().message;
}

TEST(RuleFiles, EveryExampleHasItsType) {
  for (const EmbeddedFile& file : shell_program_files()) {
    const Yaml document = or_throw(Yaml::parse(file.bytes, file.name));
    const Yaml* examples = document.find("examples");
    ASSERT_NE(examples, nullptr) << file.name;
    for (const auto& [types, commands] : examples->entries) {
      for (const Yaml& command : commands.items) {
        const Effect effect = gravest_effect(command.text);
        EXPECT_EQ(types_of(effect), types)
            << command.where() << ": " << command.text << " " << effect.reason;
      }
    }
  }
}

}  // namespace
}  // namespace clawgate::shell
