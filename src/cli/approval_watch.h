// `clawgate approvals --watch`: shows each request as it comes, and reads the answer.
#pragma once

#include "approvals/approvals.h"

namespace clawgate {

// Until standard input ends.
void watch_approvals(Approvals& approvals, Database& database);

}  // namespace clawgate
