# Reads pass, every write asks, and nothing is deleted.
default: deny

mcp:
  "*_elicitation/create": allow # the server asks the human, so nobody need ask first
  "*_roots/list": deny # roots would let the agent choose a server's folders

auto_classify:
  read: allow
  write: prompt
  delete: deny
  fallback: prompt
