#include "cli/command.h"
#include "net/child_process.h"

int main(int argc, char** argv) {
  using namespace clawgate;
  if (argc > 2 && argv[1] == kSuperviseCommand) return supervise(argv + 2);

  Commands commands;
  for (const auto group : {
           serve_commands,
           check_commands,
           approval_commands,
           identity_commands,
           tool_commands,
           log_commands,
           init_commands,
           policy_commands,
           key_commands,
           handle_commands,
       }) {
    for (Command& command : group()) commands.push_back(std::move(command));
  }
  return run_command_line(commands, argc, argv);
}
