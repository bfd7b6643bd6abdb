#include "sandbox/project_guard.h"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "base/crypto.h"
#include "base/text.h"
#include "sandbox/rules.h"

namespace clawgate {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostEntriesSearched = 50'000;
// More would slow the start, since each takes several mounts.
constexpr size_t kMostGuarded = 200;

struct Sightings {
  std::vector<std::string> repositories;
  std::vector<std::string> run_outside;
  std::vector<std::string> sockets;
};

// Breadth first, so that in a huge project it is the deepest folders that are left out.
Sightings search(const std::string& root) {
  std::vector<std::string> names = texts_of(sandbox_rules()["run_outside"]);
  std::ranges::copy(texts_of(sandbox_rules()["run_outside_if_present"]), std::back_inserter(names));
  const std::vector<std::string> unsearched = texts_of(sandbox_rules()["unsearched"]);
  Sightings found;
  size_t seen = 0;
  std::error_code unreadable;
  for (std::deque<std::string> folders{root}; !folders.empty() && seen < kMostEntriesSearched;
       folders.pop_front()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folders.front(), unreadable)) {
      ++seen;
      const std::string name = entry.path().filename();
      const bool is_link = entry.is_symlink(unreadable);
      const bool is_folder = !is_link && entry.is_directory(unreadable);
      if (name == ".git") {
        (is_folder ? found.repositories : found.run_outside).push_back(entry.path());
      } else if (std::ranges::count(names, name) > 0) {
        found.run_outside.push_back(entry.path());
      } else if (is_folder && std::ranges::count(unsearched, name) == 0) {
        folders.push_back(entry.path());
      } else if (!is_link && entry.is_socket(unreadable)) {
        found.sockets.push_back(entry.path());
      }
    }
  }
  return found;
}

std::string link_target(const std::string& path) {
  std::error_code not_a_link;
  return fs::read_symlink(path, not_a_link);
}

bool is_there(const std::string& path) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(path, unreadable));
}

}  // namespace

ProjectGuard::ProjectGuard(SandboxPlan& plan, Project project,
                           const std::vector<std::string>& own_paths)
    : project_(std::move(project)) {
  for (const std::string& folder : std::set{project_.root, project_.cwd}) {
    for (const std::string& name : texts_of(sandbox_rules()["run_outside"]))
      forbid(plan, folder + "/" + name);
  }
  if (!project_.git_folder.empty()) {
    guard_repository(plan, project_.git_folder);
    for (const auto& [key, path] :
         project_.git_config({"--local", "--path", "--get-regexp",
                              R"(^(core\.hookspath|include(if\..*)?\.path)$)"})) {
      const std::string named =
          normal_path(path, key == "core.hookspath" ? project_.root : project_.git_folder);
      if (is_there(named) || key == "core.hookspath") forbid(plan, named);
    }
  }
  const Sightings found = search(project_.root);
  for (const std::string& folder : found.repositories) {
    if (known_.size() < kMostGuarded) guard_repository(plan, folder);
  }
  for (const std::string& path : found.run_outside) {
    if (known_.size() < kMostGuarded) guard(plan, path);
  }
  known_.insert(found.repositories.begin(), found.repositories.end());
  known_.insert(found.run_outside.begin(), found.run_outside.end());
  for (const std::string& path : found.sockets) plan.hide(path);
  for (const std::string& path : own_paths) {
    if (is_within(project_.cwd, path))
      throw Failure("the working folder is in Clawgate's own {}; run this in a project's folder",
                    path);
    if (!is_there(path)) forbid(plan, path);
    plan.hide(path);
  }
}

void ProjectGuard::guard(SandboxPlan& plan, const std::string& path) {
  known_.insert(path);
  if (const std::string target = link_target(path); !target.empty()) links_[path] = target;
  if (const std::string real = real_path(path, "/"); is_there(real) && real != project_.root)
    plan.freeze(real);
}

void ProjectGuard::forbid(SandboxPlan& plan, std::string path, std::string_view placeholder_text) {
  while (!is_there(parent_of(path))) path = parent_of(path);
  if (!plan.is_writable(real_path(parent_of(path), "/"))) return;
  placeholders_.hold(path, placeholder_text);
  guard(plan, path);
}

// `commondir` would send git to another folder's hooks and config.
void ProjectGuard::guard_repository(SandboxPlan& plan, const std::string& folder) {
  if (!is_there(folder + "/HEAD")) {
    // A submodule's name may hold slashes.
    for (const std::string& name : list_folder(folder)) {
      if (link_target(folder + "/" + name).empty()) guard_repository(plan, folder + "/" + name);
    }
    return;
  }
  known_.insert(folder);
  if (!folder.contains("/worktrees/") || is_there(folder + "/config")) {
    forbid(plan, folder + "/hooks");
    forbid(plan, folder + "/config", "\n");
  }
  forbid(plan, folder + "/config.worktree", "\n");
  forbid(plan, folder + "/commondir", ".\n");
  for (const char* name : {"/modules", "/worktrees"}) guard_repository(plan, folder + name);
}

void ProjectGuard::set_aside(const std::string& path) {
  const std::string aside = fmt::format("{}.disabled-{}", path, random_hex(3));
  if (std::rename(path.c_str(), aside.c_str()) == 0)
    notes_.push_back(fmt::format("{} would run outside the sandbox, so it is now {}", path, aside));
}

void ProjectGuard::disarm_repository(const std::string& folder) {
  const std::string hooks = folder + "/hooks";
  const std::string config = folder + "/config";
  if (!std::ranges::all_of(list_folder(hooks),
                           [](const std::string& name) { return name.ends_with(".sample"); }) ||
      !link_target(hooks).empty())
    set_aside(hooks);
  set_aside(folder + "/commondir");
  if (!link_target(config).empty() || !fs::is_regular_file(config)) {
    set_aside(config);
    return;
  }
  const std::vector<std::string> harmless = texts_of(sandbox_rules()["git"]["harmless"]);
  auto settings = project_.git_config({"--file", config, "--list"});
  const bool is_readable = !settings.empty();
  if (std::erase_if(
          settings,
          [&](const auto& setting) { return !matches_one_of(harmless, setting.first); }) == 0 &&
      is_readable)
    return;
  set_aside(config);
  for (const auto& [key, value] : settings)
    project_.git_config({"--file", config, "--add", key, value});
}

std::vector<std::string> ProjectGuard::finish() {
  for (const auto& [path, target] : links_) {
    if (link_target(path) == target) continue;
    set_aside(path);
    std::error_code folder_is_gone;
    fs::create_symlink(target, path, folder_is_gone);
  }
  const Sightings found = search(project_.root);
  for (const std::string& folder : found.repositories) {
    if (!known_.contains(folder)) disarm_repository(folder);
  }
  for (const std::string& path : found.run_outside) {
    if (!known_.contains(path))
      notes_.push_back(
          fmt::format("{} is new; read it before you use that folder outside the sandbox", path));
  }
  placeholders_.release();
  return std::move(notes_);
}

}  // namespace clawgate
