# github/github-mcp-server. Anyone can open an issue or publish a repository, so no search vouches.
# Say "owner/repo" in the task, or list them with `require`.
mcp:
  github_*: vouched
  github_get_*: allow
  github_list_*: allow
  github_search_*: allow
  github_*_get: allow
  github_*_list: allow
  github_issue_read: allow
  github_issue_dependency_read: allow
  github_pull_request_read: allow
  github_find_duplicate: allow
  github_get_me: {tier: allow, vouches: [login]}
  github_create_branch: {tier: vouched, destinations: [owner, repo]}
  github_create_pull_request: {tier: vouched, destinations: [owner, repo, reviewers]}
  github_delete_*: prompt
  github_remove_*: prompt
  github_merge_pull_request: prompt
  github_actions_run_trigger: prompt
  # These can publish, and have no destination to check.
  github_create_gist: prompt
  github_update_gist: prompt
  github_create_repository: prompt
  github_delete_repository: deny
