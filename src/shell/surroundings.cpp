#include "base/files.h"
#include "shell/paths.h"

namespace clawgate::shell {
namespace {

std::string project_around(const Surroundings& around) {
  const auto is_too_wide = [&](const std::string& folder) {
    for (const std::string& scratch : around.scratch) {
      if (is_within(scratch, folder) && parent_of(scratch) != folder) return true;
    }
    return folder == "/" || is_within(around.home, folder);
  };
  for (std::string folder = around.cwd; !is_too_wide(folder); folder = parent_of(folder)) {
    if (path_exists(folder + "/.git")) return folder;
  }
  // With no repository to go by, a folder of the system or of the user's settings is no project.
  const bool holds_settings = around.cwd.starts_with(around.home + "/.");
  const bool of_system = is_system_path(around.cwd) && !is_within(around.cwd, around.home);
  return is_too_wide(around.cwd) || holds_settings || of_system ? "" : around.cwd;
}

}  // namespace

Surroundings gather_surroundings(std::string_view cwd, std::vector<std::string> own_files,
                                 std::vector<std::string> own_state) {
  const std::string here = current_folder();
  Surroundings around{
      .cwd = real_path(with_home_expanded(cwd), here),
      .home = real_path(home_folder(), "/"),
      .scratch = {"/tmp", "/var/tmp", "/dev/shm"},
      .own_files = std::move(own_files),
      .own_state = std::move(own_state),
      .follow_links = [](const std::string& path) { return real_path(path, "/"); },
      .exists = path_exists,
  };
  if (auto folder = environment("TMPDIR")) around.scratch.push_back(std::move(*folder));
  around.own_files.push_back(program_path());
  for (auto* paths : {&around.scratch, &around.own_files, &around.own_state}) {
    std::erase(*paths, "");
    for (std::string& path : *paths) path = real_path(path, here);
  }
  around.project = project_around(around);
  return around;
}

}  // namespace clawgate::shell
