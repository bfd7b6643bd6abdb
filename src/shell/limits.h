// Past any of these a command is `unknown`. docs/limits.md lists them for users.
#pragma once

#include "base/limits.h"

namespace clawgate::limits {

inline constexpr size_t kCommandLine = kMiB;
inline constexpr size_t kCommandTokens = 50'000;
inline constexpr size_t kCommandNesting = 64;
inline constexpr size_t kCommandPath = 4096;
// Roughly, the bytes that following one line may touch. It bounds time without a clock.
inline constexpr size_t kCommandWork = 32 * kMiB;

}  // namespace clawgate::limits
