#include "shell/paths.h"
#include "base/files.h"

#include "shell/fixture.h"
#include "support/support.h"

namespace clawgate::shell {
namespace {

void expect_paths(Access access, std::string_view types, std::initializer_list<const char*> paths,
                  const Surroundings& around = made_up_machine()) {
  for (const char* path : paths)
    EXPECT_EQ(types_of(effect_of(access, path, around)), types) << path;
}

Surroundings surroundings_at(const std::string& cwd) {
  return on_this_disk({.cwd = real_path(with_home_expanded(cwd), "/"),
                       .home = real_path(home_folder(), "/"),
                       .scratch = scratch_folders()});
}

TEST(Paths, ReadingIsFreeExceptForCredentialsAndState) {
  expect_paths(Access::read, "filesystem_read",
               {"src/a.py", "/etc/hosts", "*", "*.json", ".env.example", "~/.ssh/id_rsa.pub",
                ".npmrc", "~/.bashrc", ".clawgate.yaml", ".claude/settings.json", "~"});
  expect_paths(Access::read, "secret_read",
               {".env", "api/.env.local", "~/.ssh/id_rsa", "../.SSH/config", "~/.s?h/*", ".e*",
                "/root/.npmrc", "/home/other/.kube/config", "/proc/1/environ", "certs/*.pem"});
  expect_paths(Access::read_tree, "secret_read", {"~", "/", "/home", "~/.config", "/etc"});
  expect_paths(Access::read_tree, "filesystem_read", {".", "/usr/lib", "/tmp"});
  expect_paths(Access::list, "filesystem_read", {"~/.ssh", "/"});
  expect_paths(Access::read, "guard_tampering", {"/opt/gate/state/key", "~/.local/state/clawgate"});
}

TEST(Paths, WritingDependsOnThePlace) {
  expect_paths(Access::write, "filesystem_write", {"a", ".env", ".gitignore", "/tmp/x", "bin/x"});
  expect_paths(Access::write, "filesystem_read", {"/dev/null", "/dev/fd/2"});
  expect_paths(Access::write, "filesystem_write+filesystem_elsewhere",
               {"../other/a", "/tmp/../etc/hosts", "/home/user/app2", ".git/HEAD"});
  expect_paths(Access::write, "system_change", {"~/.zshrc", ".git/hooks/pre-push", "/etc/crontab"});
  expect_paths(Access::write, "filesystem_write+wipe", {"/dev/sda"});
  expect_paths(Access::write, "guard_tampering",
               {".clawgate.yaml", "~/.claude/settings.json", "/opt/gate/policy.yaml"});
}

TEST(Paths, DeletingCountsWhatLiesBelow) {
  expect_paths(Access::remove, "filesystem_delete", {"build", "build/*", "*.o", "/tmp/scratch"});
  expect_paths(Access::remove, "filesystem_delete+filesystem_elsewhere",
               {".", "*", ".git", "/tmp", "/tmp/*", "~/Documents"});
  expect_paths(Access::remove, "filesystem_delete+wipe", {"/", "/*", "~", "~/*", "..", "/e?c"});
  expect_paths(Access::remove, "guard_tampering", {".claude", "/opt/gate", "~/.config"});
}

TEST(Paths, LinksAreFollowedAndNeighboursOfAProjectInTmpAreNotScratch) {
  const TemporaryFolder folder;
  folder.write("app/.git/HEAD", "");
  std::filesystem::create_symlink("/etc", folder / "app/link");
  const Surroundings around = surroundings_at(folder / "app/absent");
  EXPECT_EQ(around.project, folder / "app");
  expect_paths(Access::write, "filesystem_write+filesystem_elsewhere",
               {"../link/hosts", "../../other/a"}, around);
  expect_paths(Access::remove, "filesystem_delete", {"../link", "/tmp/scratch"}, around);
  expect_paths(Access::remove, "filesystem_delete+wipe", {"../link/"}, around);
}

TEST(Paths, WideFoldersAreNoProject) {
  for (const char* cwd : {"/", "~", "/etc/nginx", "/usr", "/tmp"}) {
    EXPECT_EQ(surroundings_at(cwd).project, "") << cwd;
  }
  EXPECT_EQ(surroundings_at("/absent/app").project, "/absent/app");
}

}  // namespace
}  // namespace clawgate::shell
