// Reads the log from its first line, across rotated files, while others append to it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace clawgate {

class LogReader {
 public:
  explicit LogReader(std::string state_folder) : folder_(std::move(state_folder)) {}

  // The next whole line, or nothing until more is written.
  std::optional<std::string> next();
  // "FILE:LINE" of the last line returned.
  std::string where() const;
  // What follows the last whole line.
  std::string_view unfinished() const { return std::string_view(buffer_).substr(start_); }

 private:
  bool read_more();
  bool open_next_file();

  std::string folder_;
  std::string path_;
  FileDescriptor file_;
  size_t line_number_ = 0;
  std::string buffer_;
  size_t start_ = 0;
};

}  // namespace clawgate
