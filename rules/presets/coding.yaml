# For coding agents: ordinary work goes on, and what is hard to undo or leaves the machine asks.
default: prompt

mcp:
  "*_elicitation/create": allow # the server asks the human, so nobody need ask first
  "*_roots/list": deny # roots would let the agent choose a server's folders

auto_classify:
  read: allow
  write: prompt
  delete: prompt
  fallback: prompt
