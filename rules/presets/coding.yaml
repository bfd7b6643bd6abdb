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
