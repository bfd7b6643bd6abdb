#include "hosts/doctor.h"

#include <algorithm>
#include <utility>

#include "cli/command.h"
#include "hosts/installation.h"

namespace clawgate {
namespace {

void print_health(const AgentHost& host, const HookHealth& health) {
  std::vector<std::string> lines;
  if (health.files.empty()) lines.emplace_back("not installed");
  for (const std::string& file : health.files) lines.push_back("installed in " + file);
  if (health.last_fired) {
    lines.push_back(fmt::format("last fired {} ({} ago)", timestamp_text(*health.last_fired),
                                duration_text(std::max(now() - *health.last_fired, kSecond))));
  } else if (!health.files.empty()) {
    lines.push_back("never fired. " + host.then);
  }
  lines.insert(lines.end(), health.notes.begin(), health.notes.end());
  for (const std::string& fault : health.faults) lines.push_back("FAULT: " + fault);
  std::string label = host.name;
  for (const std::string& line : lines)
    print_line(fmt::format("{:<12}{}", std::exchange(label, ""), line));
}

int doctor(const Arguments& arguments) {
  const std::vector<AgentHost> hosts =
      arguments.has("HOST") ? std::vector{agent_host_named(arguments.text("HOST"))} : agent_hosts();
  Json findings = Json::object();
  bool any_installed = false;
  bool any_fault = false;
  for (const AgentHost& host : hosts) {
    const auto health = examine_hook(host, arguments.policy_source(), arguments.state_folder());
    any_installed = any_installed || !health.files.empty();
    any_fault = any_fault || !health.faults.empty();
    findings.set(host.name, health.to_json());
    if (!arguments.has("--json")) print_health(host, health);
  }
  if (arguments.has("--json")) {
    print_raw(findings.line());
  } else {
    print_line("");
    print_line(any_installed ? kWhatAHookStops : "Guard one with `clawgate install HOST`.");
  }
  return any_fault ? 1 : 0;
}

}  // namespace

Commands doctor_commands() {
  using enum Option::Kind;
  return {{"doctor",
           "Say where hooks are installed, whether they can run, and when each last fired",
           "clawgate doctor",
           {{"HOST", value, "One host (all)"}, {"--json", flag, "Print the findings as JSON"}},
           doctor}};
}

}  // namespace clawgate
