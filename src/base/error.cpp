#include "base/error.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/clock.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"

namespace clawgate {

std::string system_error_text() {
  return std::generic_category().message(errno);
}

void report(std::string_view message) {
  static const bool kAsJson = environment("CLAWGATE_LOG_FORMAT") == "json";
  const std::string line =
      kAsJson ? Json::object({{"timestamp", timestamp_text(now())},
                              {"level", message.starts_with("warning") ? "warning" : "notice"},
                              {"message", visible(message)}})
                    .line()
              : "clawgate: " + visible(message);
  std::fputs((line + "\n").c_str(), stderr);
}

}  // namespace clawgate
