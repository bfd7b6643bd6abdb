// What an authorization costs. The state folder is in memory (/dev/shm), where a sync is free, and
// the action is a command, which the runtime performs: what is left is the gate's own work.
#include "gate/gate.h"

#include <benchmark/benchmark.h>

#include <filesystem>

#include "approvals/request_digest.h"
#include "base/crypto.h"

namespace clawgate {
namespace {

struct Bench {
  Bench() { request.caller = gate.state().identities.join({}, "bench", now()); }
  ~Bench() { std::filesystem::remove_all(folder); }

  std::string folder = "/dev/shm/clawgate-bench-" + random_hex(8);
  Gate gate{folder, "coding"};
  Request request{.door = "api", .action = Action::shell_command("git log --oneline -20", "/tmp")};
};

Task<> verify_repeatedly(benchmark::State& state) {
  Bench bench;
  const Request& request = bench.request;
  const std::string text = (co_await bench.gate.preview(request)).authorization;
  while (state.KeepRunning()) {
    const auto claims =
        Authorization::verified(text, bench.gate.state().keys, request.caller, now());
    if (!claims || claims->digest != request_digest(request.caller, kRuntimeSink, request.action))
      state.SkipWithError("the authorization was refused");
  }
}

Task<> commit_repeatedly(benchmark::State& state) {
  Bench bench;
  while (state.KeepRunning()) {
    Preview preview = co_await bench.gate.preview(bench.request);
    const Outcome outcome = co_await bench.gate.commit(bench.request, preview.authorization);
    if (outcome.decision.blocks()) state.SkipWithError(outcome.decision.reason.c_str());
  }
}

void verification(benchmark::State& state) {
  run_loop(verify_repeatedly(state));
}

void preview_and_commit(benchmark::State& state) {
  run_loop(commit_repeatedly(state));
}

BENCHMARK(verification)->Unit(benchmark::kMicrosecond)->UseRealTime();
BENCHMARK(preview_and_commit)->Unit(benchmark::kMicrosecond)->UseRealTime();

}  // namespace
}  // namespace clawgate

BENCHMARK_MAIN();
