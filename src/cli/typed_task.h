#pragma once

#include <string>

#include "governor/scope.h"
#include "store/database.h"

namespace clawgate {

// The task of a request given on the command line, which belongs to no session.
TaskDescriptor typed_task(const Policy& policy, Database& database, const std::string& request,
                          int trust);

}  // namespace clawgate
