// Limits on what comes from outside. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace clawgate::limits {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr size_t kNesting = 200;
inline constexpr size_t kJsonValues = 4'000'000;
inline constexpr size_t kYamlValues = 500'000;
inline constexpr size_t kSettingsFile = 16 * kMiB;
inline constexpr size_t kHttpHead = 64 * kKiB;
inline constexpr size_t kAgentMessage = 16 * kMiB;
inline constexpr size_t kModelRequest = 128 * kMiB;
inline constexpr size_t kServerMessage = 64 * kMiB;

}  // namespace clawgate::limits
