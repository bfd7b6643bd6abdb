#include "base/text.h"
#include "base/version.h"
#include "cli/command.h"

namespace clawgate {
namespace {

constexpr Option kManualEnvironment[] = {
    {"CLAWGATE_POLICY", Option::Kind::flag, "The policy, when --policy is not given"},
    {"CLAWGATE_STATE", Option::Kind::flag, "The state folder, when --state is not given"},
    {"CLAWGATE_URL", Option::Kind::flag, "The gateway that a hook asks"},
    {"CLAWGATE_TOKEN", Option::Kind::flag, "The agent's or the session's token"}};

constexpr std::string_view kManualEnd = R"(.SH FILES
.TP
.I \(ti/.config/clawgate/policy.yaml
The policy. Without it, the preset coding applies.
.TP
.I .clawgate.yaml
A project's own rules, which can only tighten the policy.
.TP
.I \(ti/.local/state/clawgate
The audit log, the approvals, the database and the keys.
.SH SEE ALSO
The guides in
.IR share/doc/clawgate ,
under the prefix that the program was installed in.)";

// Text that reads the same once typeset, and can be pasted into a shell.
std::string roff_text(std::string_view text) {
  std::string escaped = replace_all(text, "\\", "\\e");
  for (const auto& [plain, glyph] :
       {std::pair{"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}})
    escaped = replace_all(escaped, plain, glyph);
  return "\\&" + escaped;
}

void print_manual_options(std::span<const Option> options) {
  for (const auto& [name, kind, help] : options) {
    const bool takes_value = name[0] == '-' && kind != Option::Kind::flag;
    print_raw(fmt::format(".TP\n\\fB{}\\fR{}\n{}", roff_text(replace_all(name, ",", ", ")),
                          takes_value ? " \\fIVALUE\\fR" : "", roff_text(help)));
  }
}

void print_markdown_options(std::span<const Option> options) {
  if (!options.empty()) print_raw("");
  for (const auto& [name, kind, help] : options) {
    const bool takes_value = name[0] == '-' && kind != Option::Kind::flag;
    print_raw(fmt::format("- `{}{}`: {}", replace_all(name, ",", ", "), takes_value ? " VALUE" : "",
                          help));
  }
}

void print_markdown(std::span<const Command> commands) {
  print_raw("# Commands\n\n`clawgate manual --markdown` prints this page.");
  print_raw("Every command takes `--help`, and these:");
  print_markdown_options(kCommonOptions);
  print_raw("\nA mistake on the command line exits with 2, and most other failures with 1.");
  for (const Command& command : commands) {
    print_raw(fmt::format("\n## {}\n\n{}.\n\n```sh", command.path, command.summary));
    for (const std::string_view line : split(command.example, '\n')) print_raw(trim(line));
    print_raw("```");
    print_markdown_options(command.options);
  }
  print_raw("\n## Environment");
  print_markdown_options(kManualEnvironment);
}

void print_man_page(std::span<const Command> commands) {
  print_raw(fmt::format(".TH CLAWGATE 1 \"\" \"clawgate {}\"", kVersion));
  print_raw(fmt::format(".SH NAME\nclawgate \\- {}", kProgramSummary));
  print_raw(".SH SYNOPSIS\n.B clawgate\n.I COMMAND\n.RI [ OPTION ...]");
  print_raw(".SH OPTIONS\nEvery command takes these, and \\fB\\-\\-help\\fR.");
  print_manual_options(kCommonOptions);
  print_raw(".SH COMMANDS");
  for (const Command& command : commands) {
    print_raw(fmt::format(".SS clawgate {}\n{}.", command.path, roff_text(command.summary)));
    print_manual_options(command.options);
    print_raw(".PP\n.EX");
    for (const std::string_view line : split(command.example, '\n'))
      print_raw("$ " + roff_text(trim(line)));
    print_raw(".EE");
  }
  print_raw(".SH ENVIRONMENT");
  print_manual_options(kManualEnvironment);
  print_raw(kManualEnd);
}

int print_manual(const Arguments& arguments) {
  (arguments.has("--markdown") ? print_markdown : print_man_page)(arguments.all_commands);
  return 0;
}

}  // namespace

Commands manual_commands() {
  return {{"manual",
           "Print the man page",
           "clawgate manual | man -l -",
           {{"--markdown", Option::Kind::flag, "Print it as Markdown"}},
           print_manual}};
}

}  // namespace clawgate
