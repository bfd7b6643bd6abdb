# For coding agents: ordinary work goes on, and what is hard to undo or leaves the machine asks.
default: prompt

tools:
  exec: by_command
  process: by_command
  read: allow
  list: allow
  grep: allow
  write: allow
  delete: allow
  web_fetch: by_host
  web_search: allow
  bookkeeping: allow
  worktree: allow
  sessions_spawn: allow
  subagents: allow
  script: allow
  code_execution: prompt

cli:
  action_types:
    filesystem_read: allow
    git_safe: allow
    filesystem_write: allow
    git_local: allow
    project_run: allow
    lang_exec: allow
    package_install: allow
    cloud_read: allow
    container_read: allow
    database_read: allow
    filesystem_delete: allow
    git_write: prompt
    git_discard: prompt
    network_outbound: prompt
    process_signal: prompt
    container: prompt
    database: prompt
    git_history_rewrite: prompt
    network_write: prompt
    secret_read: prompt
    package_publish: prompt
    cloud_write: prompt
    cloud_destroy: prompt
    privileged: prompt
    system_change: prompt
    filesystem_elsewhere: prompt
    unknown: prompt
    obfuscated: deny
    secret_leak: deny
    wipe: deny

http:
  hosts:
    "*": prompt

mcp:
  "*_elicitation/create": allow # the server asks the human, so nobody need ask first
  "*_roots/list": deny # roots would let the agent choose a server's folders

auto_classify:
  read: allow
  write: prompt
  delete: prompt
  fallback: prompt

scan:
  injection: flag # source files quote such phrases
  history: flag # a redacted file could not be edited
