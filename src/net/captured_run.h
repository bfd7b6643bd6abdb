// Runs a program to its end, with given input, and keeps what it printed.
#pragma once

#include <string>
#include <vector>

#include "net/child_process.h"
#include "net/loop.h"

namespace clawgate {

struct CapturedRun {
  bool succeeded() const { return ending == "it exited with status 0"; }

  std::string output;
  // The end of its standard error.
  std::string errors;
  // How it ended, in words.
  std::string ending;
};

// `cancel` ends the process tree. Output past `limit` is dropped.
Task<CapturedRun> run_captured(ChildProcess child, std::string input, size_t limit, Cancel cancel);

// This process's own, as NAME=VALUE.
std::vector<std::string> whole_environment();

}  // namespace clawgate
