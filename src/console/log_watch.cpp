#include "console/log_watch.h"

#include "audit/verify.h"

namespace clawgate {
namespace {

constexpr Millis kIdleIndexPause = kSecond;
constexpr Millis kPagePatience = 80;
// Checking the chain takes at most this share of the time.
constexpr int kPauseForEachCheck = 30;

}  // namespace

Task<> LogWatch::keep_indexing() {
  std::string problem;
  while (true) {
    const uint64_t wanted = wanted_;
    try {
      if (!co_await offload([this] { return indexer_.index_more(); })) {
        reached_ = wanted;
        caught_up_.notify();
      }
    } catch (const Failure& failure) {
      if (std::exchange(problem, failure.what()) != failure.what())
        report("cannot index the log: " + problem);
      reached_ = wanted_;
    }
    if (reached_ == wanted_) co_await hurried_.wait(kIdleIndexPause);
  }
}

Task<bool> LogWatch::catch_up() {
  const uint64_t wanted = ++wanted_;
  const Millis deadline = now() + kPagePatience;
  hurried_.notify();
  while (reached_ < wanted && co_await caught_up_.wait(std::max<Millis>(deadline - now(), 0))) {
  }
  co_return reached_ >= wanted;
}

Task<Json> LogWatch::chain_status() {
  if (now() >= next_check_) {
    next_check_ = INT64_MAX;
    spawn(check_chain());
    co_await checked_.wait(kPagePatience);
  }
  co_return chain_;
}

Task<> LogWatch::check_chain() {
  const Millis start = now();
  const ChainReport chain = co_await offload([this] {
    try {
      return verify_chain(database_.state_folder());
    } catch (const Failure& failure) {
      return ChainReport{.faults = {failure.what()}};
    }
  });
  chain_ = Json::object({{"lines", chain.lines},
                         {"faults", Json::strings(chain.faults)},
                         {"notes", Json::strings(chain.notes)},
                         {"checked", timestamp_text(start)}});
  next_check_ = now() + (now() - start) * kPauseForEachCheck;
  checked_.notify();
}

}  // namespace clawgate
