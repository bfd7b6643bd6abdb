#include "doors/hook/fail_closed.h"

#include <unistd.h>

#include <csignal>
#include <string_view>

#include "base/limits.h"
#include "doors/hook/hook_formats.h"

namespace clawgate {
namespace {

void block_and_exit(int signal) {
  const std::string_view message =
      signal == SIGALRM
          ? "Clawgate blocked this call, because its hook ran out of time. Tell the user.\n"
          : "Clawgate blocked this call, because its hook was stopped by a signal. Tell the "
            "user.\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(kHookBlocks);
}

}  // namespace

void block_on_any_crash() {
  static char spare_stack[64 * limits::kKiB];
  const stack_t stack{.ss_sp = spare_stack, .ss_size = sizeof spare_stack};
  sigaltstack(&stack, nullptr);

  struct sigaction action{};
  action.sa_handler = block_and_exit;
  action.sa_flags = SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGQUIT,
                           SIGSEGV, SIGSYS, SIGTERM, SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ}) {
    sigaction(signal, &action, nullptr);
  }
  // A closed pipe is then an ordinary failed write.
  std::signal(SIGPIPE, SIG_IGN);
}

void block_after(Millis time) {
  alarm(static_cast<unsigned>((time + kSecond - 1) / kSecond));
}

}  // namespace clawgate
