// A program with pipes to its standard streams, whose whole process tree ends with it.
//
// It runs under a supervisor: this program again, which adopts the tree's orphans and kills them
// all when the child exits or the `lifeline` closes. So even a killed gateway leaves nothing
// behind.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "base/files.h"

namespace clawgate {

struct ChildProcess {
  // `environment` holds NAME=VALUE, and is all that the child gets; its PATH finds the program.
  static Result<ChildProcess> start(const std::vector<std::string>& command_line,
                                    const std::vector<std::string>& environment,
                                    const std::string& cwd);

  FileDescriptor input;
  FileDescriptor output;
  FileDescriptor errors;
  // Shut it down to end the tree. Reading gives the reason that the child ended, and then the end
  // of the stream once the tree is gone.
  FileDescriptor lifeline;
  int supervisor = 0;
};

// Runs a short-lived program with this process's environment, and waits for what it prints.
Result<std::string> output_of_program(const std::vector<std::string>& command_line,
                                      const std::string& cwd);

// For exec. They point into `words`.
std::vector<char*> c_strings(const std::vector<std::string>& words);

// The first argument that makes main() call supervise() with the rest.
inline constexpr std::string_view kSuperviseCommand = "__supervise";
int supervise(char** command_line);

}  // namespace clawgate
