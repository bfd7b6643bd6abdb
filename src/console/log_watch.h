// Keeps the log's index current and its chain checked, in the background.
#pragma once

#include "audit/log_indexer.h"
#include "net/loop.h"

namespace clawgate {

class LogWatch {
 public:
  explicit LogWatch(Database& database) : database_(database), indexer_(database) {}

  // Never ends. While nobody looks at the console, it takes little from the agents' calls.
  Task<> keep_indexing();
  // Hurries the index, and waits a moment for it. False if it is still behind.
  Task<bool> catch_up();
  // The last check of every replica's chain, or null before the first. Starts another of this
  // one's if that is stale.
  Task<Json> chain_status();

 private:
  Task<> check_chain();

  Database& database_;
  LogIndexer indexer_;
  // Calls of catch_up(), and how many of them the index has caught up with.
  uint64_t wanted_ = 0;
  uint64_t reached_ = 0;
  Signal hurried_;
  Signal caught_up_;

  Json chain_;
  // No check starts before this time.
  Millis next_check_ = 0;
  Signal checked_;
};

}  // namespace clawgate
