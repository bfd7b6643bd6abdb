#pragma once

#include <cstddef>

namespace clawgate::shell {

// Bytes of the command line.
struct Span {
  bool operator==(const Span&) const = default;

  size_t begin = 0;
  size_t end = 0;
};

}  // namespace clawgate::shell
