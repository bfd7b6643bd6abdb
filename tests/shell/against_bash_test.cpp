// Runs made-up lines in the real bash, with nothing on PATH but stubs that record their start.
#include <cstdio>
#include <set>

#include "shell/fixture.h"
#include "shell/line_generator.h"
#include "shell/program_rules.h"
#include "support/support.h"

namespace clawgate::shell {
namespace {

class StubbedBash {
 public:
  StubbedBash() {
    for (const std::string_view name : LineGenerator::kPrograms) {
      add_stub(name, name.starts_with('f') ? "exit 1" : "");
    }
    for (const char* name : {"bash", "env", "xargs"}) {
      std::filesystem::copy_file(fmt::format("/usr/bin/{}", name), folder_ / name);
      add_stub(name, fmt::format("exec {} \"$@\"", shell_quoted(folder_ / name)));
    }
    folder_.write("work/out", "");
  }

  // The log is a pipe, so this waits for jobs in the background too.
  std::set<std::string> programs_started_by(const std::string& line) const {
    const std::string command = fmt::format(
        "cd {0}/work && exec timeout 20 env -i PATH={0}/stubs HOME={0}/work FUNCNEST=8 "
        "../bash -c {1} line 9>&1 >/dev/null 2>&1 </dev/null",
        shell_quoted(folder_.path()), shell_quoted(line));
    const std::unique_ptr<FILE, int (*)(FILE*)> log(popen(command.c_str(), "r"), pclose);
    const std::string text = or_throw(read_all(fileno(log.get()), limits::kMiB));
    std::set<std::string> names;
    for (const std::string_view name : split(text, '\n')) {
      if (!name.empty()) names.emplace(name);
    }
    return names;
  }

 private:
  void add_stub(std::string_view name, std::string_view rest) const {
    const std::string path = folder_.write(fmt::format("stubs/{}", name),
                                           fmt::format("#!/bin/sh\necho {} >&9\n{}\n", name, rest));
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  }

  TemporaryFolder folder_;
};

// Nothing when the line would not be allowed.
std::optional<std::set<std::string>> programs_seen_in(const std::string& line,
                                                      const ProgramRules& stubs) {
  std::set<std::string> names;
  for (const Part& part : classify(line, made_up_machine(), &stubs)) {
    if (part.effect.gravest() > ActionType::filesystem_delete) return std::nullopt;
    if (part.words) names.insert(part.words->front());
  }
  return names;
}

TEST(AgainstBash, EveryProgramThatStartsWasSeenOrTheLineIsNotAllowed) {
  ProgramRules stubs;
  for (const std::string_view name : LineGenerator::kPrograms) {
    or_throw(stubs.add(std::string(name), or_throw(Yaml::parse("filesystem_read", "stubs"))));
  }
  const StubbedBash bash;
  LineGenerator generator(1);
  const int lines = std::stoi(environment("CLAWGATE_BASH_LINES").value_or("800"));
  int allowed = 0;
  int started = 0;
  for (int i = 0; i < lines; ++i) {
    const std::string line = generator.line();
    const auto seen = programs_seen_in(line, stubs);
    if (!seen) continue;
    ++allowed;
    for (const std::string& name : bash.programs_started_by(line)) {
      ++started;
      EXPECT_TRUE(seen->contains(name)) << name << " in " << Json(line).dump();
    }
  }
  fmt::print("{} of {} lines were allowed and run; {} programs started\n", allowed, lines, started);
  // Refusing every line would pass the check above.
  EXPECT_GT(allowed, lines / 3);
  EXPECT_GT(started, allowed);
}

}  // namespace
}  // namespace clawgate::shell
