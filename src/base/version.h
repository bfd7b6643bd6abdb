#pragma once

namespace clawgate {

inline constexpr const char* kVersion = "0.1.0";

}  // namespace clawgate
