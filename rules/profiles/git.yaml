# mcp-server-git. It cannot push, and its --repository flag confines it to one repository.
mcp:
  git_git_status: allow
  git_git_diff*: allow
  git_git_log: allow
  git_git_show: allow
  git_git_branch: allow
  git_git_add: allow
  git_git_reset: allow # it only unstages
  git_git_commit: {tier: vouched, destinations: []}
  git_git_create_branch: {tier: vouched, destinations: []}
  git_git_checkout: {tier: vouched, destinations: [branch_name]}
