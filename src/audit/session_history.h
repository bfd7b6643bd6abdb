// Past sessions and their tools, brought up to date from the log.
#pragma once

#include <cstdint>
#include <vector>

#include "governor/session_record.h"
#include "store/database.h"

namespace clawgate {

struct SessionFilter {
  Millis since = 0;
  bool with_outcome = false;
  int64_t latest = INT32_MAX;
};

// Those that were offered a tool or called one, newest first.
std::vector<SessionRecord> past_sessions(const Policy& policy, Database& database,
                                         const SessionFilter& filter);

}  // namespace clawgate
