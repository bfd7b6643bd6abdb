#include "base/error.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/text.h"

namespace clawgate {

std::string system_error_text() {
  return std::generic_category().message(errno);
}

void report(std::string_view message) {
  std::fputs(fmt::format("clawgate: {}\n", visible(message)).c_str(), stderr);
}

}  // namespace clawgate
