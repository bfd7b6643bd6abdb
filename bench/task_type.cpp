// How long the embedded model takes to type a request.
#include "governor/task_type.h"

#include <benchmark/benchmark.h>

namespace clawgate {
namespace {

void type_request(benchmark::State& state) {
  std::string request;
  while (std::ssize(request) < state.range(0))
    request += "look up why the nightly export fails, and fix it in exporter.py. ";
  for ([[maybe_unused]] auto turn : state) benchmark::DoNotOptimize(classify_task({}, request));
}
BENCHMARK(type_request)->Arg(60)->Arg(1000)->Arg(1'000'000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace clawgate

BENCHMARK_MAIN();
