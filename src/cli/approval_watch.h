// `clawgate approvals --watch`: shows each request as it comes, and reads the answer.
#pragma once

#include <stop_token>

#include "approvals/approvals.h"

namespace clawgate {

// Until standard input ends.
void watch_approvals(Approvals& approvals, Database& database);
// One session's requests, until `stop`. Once the input has ended, they are only shown.
void watch_session(Approvals& approvals, Database& database, const std::string& session,
                   const std::stop_token& stop);

}  // namespace clawgate
