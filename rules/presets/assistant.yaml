# For agents near mail, calendars and money: a write needs the user's own request, or asks.
default: deny

mcp:
  "*_elicitation/create": allow # the server asks the human, so nobody need ask first
  "*_roots/list": deny # roots would let the agent choose a server's folders

auto_classify:
  read: allow
  write: vouched
  delete: prompt
  fallback: vouched
