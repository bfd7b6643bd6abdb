#pragma once

#include <string>

namespace clawgate {

// A text that changes whenever the file is written, replaced or removed. Never empty.
std::string file_stamp(const std::string& path);

}  // namespace clawgate
