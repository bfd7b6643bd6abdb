#include "doors/hook/last_fired.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/files.h"

namespace clawgate {
namespace {

std::string fired_mark_path(const std::string& state_folder, std::string_view host) {
  return fmt::format("{}/hook-{}.fired", state_folder, host);
}

}  // namespace

void note_hook_fired(const std::string& state_folder, std::string_view host) {
  const std::string path = fired_mark_path(state_folder, host);
  if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0 || !make_private_folder(state_folder))
    return;
  const FileDescriptor created(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

std::optional<Millis> hook_last_fired(const std::string& state_folder, std::string_view host) {
  struct stat status{};
  if (stat(fired_mark_path(state_folder, host).c_str(), &status) != 0) return std::nullopt;
  return status.st_mtime * kSecond;
}

}  // namespace clawgate
