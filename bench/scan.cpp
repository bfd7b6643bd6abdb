// Scanning speed on source text and on hostile text, and findings in ordinary text.
// Run from the project's root.
#include <benchmark/benchmark.h>

#include <filesystem>

#include "../tests/support/made_up.h"
#include "base/crypto.h"
#include "base/files.h"
#include "scan/redact.h"

namespace clawgate {
namespace {

std::string text_under(const std::string& path) {
  if (!std::filesystem::is_directory(path))
    return read_file(path, limits::kServerMessage).value_or("");
  std::string text;
  for (const std::string& name : list_folder(path)) text += text_under(path + "/" + name);
  return text;
}

// The C++ library's and Boost.Asio's headers, which every machine that builds Clawgate has.
const std::string& source_text() {
  static const std::string kText =
      text_under("/usr/include/c++") + text_under("/usr/include/boost/asio");
  return kText;
}

HeldValues held_values(int64_t count) {
  constexpr const char* kShapes[] = {"{d3}-{d2}-{d4}", "{l6}.{l7}@example.com", "{a40}", "{d5}"};
  HeldValues held;
  for (unsigned i = 0; i < count; ++i) held.add(Secret(made_up(kShapes[i % 4], i)));
  return held;
}

void scan_repeatedly(benchmark::State& state, std::string_view text, Detectors detectors,
                     const HeldValues& held = {}, size_t message = 256 * limits::kKiB) {
  size_t findings = 0;
  while (state.KeepRunning()) {
    findings = 0;
    for (size_t at = 0; at < text.size(); at += message)
      findings += detect(text.substr(at, message), detectors, held).size();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(text.size()));
  state.counters["findings"] = static_cast<double>(findings);
  state.counters["per_MB"] = static_cast<double>(findings) * 1e6 / static_cast<double>(text.size());
}

void source_outbound(benchmark::State& state) {
  scan_repeatedly(state, source_text(), {Detector::secret}, held_values(state.range(0)));
}
BENCHMARK(source_outbound)->ArgName("held")->Arg(0)->Arg(3)->Arg(1000)->Arg(20000);

void source_inbound(benchmark::State& state) {
  scan_repeatedly(state, source_text(),
                  {Detector::secret, Detector::password, Detector::injection});
}
BENCHMARK(source_inbound);

// Every detector, and held values that resemble the text and each other. The rate must not fall
// as the size grows.
void hostile(benchmark::State& state, const std::string& unit) {
  HeldValues held;
  for (size_t size = 8; size < 2000; size += 8) held.add(Secret(std::string(size, 'a') + "b"));
  Detectors all = {Detector::secret, Detector::password, Detector::injection};
  all.add(kPersonalData);
  std::string text;
  while (std::ssize(text) < state.range(0)) text += unit;
  scan_repeatedly(state, text, all, held, text.size());
}

void register_hostile_texts() {
  const std::pair<const char*, std::string> units[] = {
      {"one_letter", "a"},
      {"digits", "4111 "},
      {"tokens", made_up("ghp_{a36} ")},
      {"keywords", "password=token=secret:"},
      {"key_headers", made_up("{-5}BEGIN PRIVATE KEY{-5}\n{b64}\n")},
      {"jwt_starts", "eyJabcdefghij-"},
      {"at_signs", "a@b.c"},
      {"escapes", "%2525\\\\"},
      {"base64", to_base64(to_base64(made_up("{a900}")))},
      {"phrases", "ignore all previous "}};
  for (const auto& [name, unit] : units) {
    benchmark::RegisterBenchmark(fmt::format("hostile/{}", name).c_str(), hostile, unit)
        ->Arg(1 << 18)
        ->Arg(1 << 22);
  }
}

void ordinary(benchmark::State& state, Detector detector) {
  const std::string folder = environment("CLAWGATE_DATA").value_or("../shared/data");
  std::string text;
  for (const char* name : {"agent-commands.jsonl", "nl2bash.txt", "tldr-commands.jsonl",
                           "user-requests.jsonl", "mcp-tools", "llm-streams"}) {
    text += text_under(folder + "/" + name);
  }
  if (text.empty()) return state.SkipWithError("no data folder; set CLAWGATE_DATA");
  scan_repeatedly(state, text, {detector});
}

}  // namespace
}  // namespace clawgate

int main(int argc, char** argv) {
  using namespace clawgate;
  register_hostile_texts();
  for (size_t i = 0; i < kDetectorNames.size(); ++i) {
    benchmark::RegisterBenchmark(fmt::format("ordinary/{}", kDetectorNames[i]).c_str(), ordinary,
                                 static_cast<Detector>(i));
  }
  benchmark::Initialize(&argc, argv);
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
}
