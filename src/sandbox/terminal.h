// Lends the user's terminal to the sandboxed command, as a shell does to a job.
#pragma once

#include <termios.h>

#include "base/files.h"

namespace clawgate {

class Terminal {
 public:
  Terminal();

  bool exists() const { return static_cast<bool>(device_); }
  // Whether this process is in the foreground, and so can lend it.
  bool is_ours() const;

  void note_lent();
  // Also undoes the modes that the command left it in.
  void take_back();
  // Stops this job as Ctrl-Z would have, and returns when the user goes on with it.
  void suspend();

 private:
  FileDescriptor device_;
  termios modes_{};
  bool lent_ = false;
};

}  // namespace clawgate
