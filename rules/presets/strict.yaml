# Reads pass, every write asks, and nothing is deleted.
default: deny

tools:
  exec: by_command
  process: by_command
  read: allow
  list: allow
  grep: allow
  write: prompt
  delete: deny
  web_fetch: by_host
  web_search: allow
  bookkeeping: allow
  worktree: prompt
  sessions_spawn: deny
  subagents: deny
  script: deny
  code_execution: deny

http:
  hosts:
    "*": deny

mcp:
  "*_elicitation/create": allow # the server asks the human, so nobody need ask first
  "*_roots/list": deny # roots would let the agent choose a server's folders

auto_classify:
  read: allow
  write: prompt
  delete: deny
  fallback: prompt
