#include "gate/upkeep.h"

#include "store/clean_up.h"

namespace clawgate {
namespace {

constexpr int64_t kMinutesBetweenCleanUps = 60;

Task<> offload_and_report(std::function<void()> work) {
  try {
    co_await offload(std::move(work));
  } catch (const Failure& failure) {
    report(failure.what());
  }
}

}  // namespace

Task<> Upkeep::run() {
  for (int64_t minute = 0;; ++minute) {
    if (minute % kMinutesBetweenCleanUps == 0) {
      co_await offload_and_report([this] {
        remove_expired_rows(state_.database, now());
        remove_approval_files(state_.database.state_folder(), now() - kApprovalsKeptFor);
      });
    }
    co_await sleep_for(kMinute);
    co_await checkpoint();
  }
}

Task<> Upkeep::checkpoint() {
  return offload_and_report([this] {
    const std::lock_guard lock(signer_mutex_);
    if (!signer_) signer_.emplace(state_.database);
    signer_->checkpoint();
  });
}

}  // namespace clawgate
