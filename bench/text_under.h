#pragma once

#include <filesystem>
#include <string>

#include "base/files.h"

namespace clawgate {

// A file, or all the files below a folder end to end.
inline std::string text_under(const std::string& path) {
  if (!std::filesystem::is_directory(path))
    return or_throw(read_file(path, limits::kServerMessage));
  std::string text;
  for (const std::string& name : list_folder(path)) text += text_under(path + "/" + name);
  return text;
}

}  // namespace clawgate
