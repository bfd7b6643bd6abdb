#include "sinks/web/credential_commands.h"

#include "base/text.h"
#include "net/child_process.h"

namespace clawgate {
namespace {

constexpr Millis kCredentialLifetime = 5 * kMinute;
constexpr size_t kOutputsRemembered = 16;

// It starts in the root folder: the agent can write to the project, and tools read settings there.
Result<Secret> run_credential_command(const std::vector<std::string>& command) {
  const auto printed = output_of_program(command, "/");
  if (!printed) return fail(printed.error());
  const std::string output(trim(*printed));
  if (output.empty() || output.find_first_of("\r\n") != std::string::npos)
    return fail("it must print one line");
  return Secret(output);
}

}  // namespace

Task<Result<Secret>> CredentialCommands::output_of(const std::vector<std::string>& command) {
  Known& known = known_[command];
  while (known.running) co_await known.finished.wait();
  if (now() < known.fresh_until) co_return known.outputs.back();
  known.running = true;
  const auto output = co_await offload([&] { return run_credential_command(command); });
  known.running = false;
  known.finished.notify();
  if (!output) co_return output;
  known.fresh_until = now() + kCredentialLifetime;
  std::erase(known.outputs, *output);
  if (known.outputs.size() == kOutputsRemembered) known.outputs.erase(known.outputs.begin());
  co_return known.outputs.emplace_back(*output);
}

std::vector<Secret> CredentialCommands::outputs_of(const std::vector<std::string>& command) const {
  const auto known = known_.find(command);
  return known == known_.end() ? std::vector<Secret>() : known->second.outputs;
}

}  // namespace clawgate
