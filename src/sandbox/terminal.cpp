#include "sandbox/terminal.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

namespace clawgate {

Terminal::Terminal() : device_(open("/dev/tty", O_RDWR | O_CLOEXEC)) {}

bool Terminal::is_ours() const {
  return tcgetpgrp(device_.get()) == getpgrp();
}

void Terminal::note_lent() {
  lent_ = tcgetattr(device_.get(), &modes_) == 0;
}

void Terminal::take_back() {
  if (!std::exchange(lent_, false)) return;
  tcsetpgrp(device_.get(), getpgrp());
  tcsetattr(device_.get(), TCSADRAIN, &modes_);
}

void Terminal::suspend() {
  take_back();
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  kill(0, SIGTSTP);
  pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
}

}  // namespace clawgate
