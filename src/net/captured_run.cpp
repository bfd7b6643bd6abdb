#include "net/captured_run.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "net/stream.h"

namespace clawgate {
namespace {

constexpr size_t kKeptErrors = 2 * limits::kKiB;

// A program may end without reading it.
Task<> feed_input(std::unique_ptr<Stream> stream, std::string input) {
  std::ignore = co_await stream->write(input);
}

Task<std::string> read_start(Stream& stream, size_t limit) {
  std::string text;
  std::string chunk(16 * limits::kKiB, '\0');
  while (const size_t count = (co_await stream.read_some(chunk)).value_or(0))
    text.append(chunk, 0, std::min(count, limit - text.size()));
  co_return text;
}

Task<> keep_end(std::unique_ptr<Stream> stream, std::shared_ptr<std::string> kept) {
  std::string chunk(16 * limits::kKiB, '\0');
  while (const size_t count = (co_await stream->read_some(chunk)).value_or(0)) {
    kept->append(chunk, 0, count);
    kept->erase(0, kept->size() - std::min(kept->size(), kKeptErrors));
  }
}

}  // namespace

Task<CapturedRun> run_captured(ChildProcess child, std::string input, size_t limit, Cancel cancel) {
  const auto lifeline = stream_of(std::move(child.lifeline));
  const auto output = stream_of(std::move(child.output));
  const auto errors = std::make_shared<std::string>();
  const Cancel::Watch on_cancel = cancel.watch([&] { shutdown(lifeline->descriptor(), SHUT_WR); });
  spawn(feed_input(stream_of(std::move(child.input)), std::move(input)));
  spawn(keep_end(stream_of(std::move(child.errors)), errors));
  CapturedRun run;
  run.output = co_await read_start(*output, limit);
  run.ending = co_await read_start(*lifeline, limits::kKiB);
  co_await offload([&] { waitpid(child.supervisor, nullptr, 0); });
  run.errors = *errors;
  co_return run;
}

std::vector<std::string> whole_environment() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  return variables;
}

}  // namespace clawgate
