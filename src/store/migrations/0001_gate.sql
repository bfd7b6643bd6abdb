-- Times are milliseconds since 1970. A token is stored only as its SHA-256.
CREATE TABLE agents (
  name TEXT PRIMARY KEY,
  token_hash TEXT UNIQUE,
  trust INTEGER NOT NULL,
  created BIGINT NOT NULL,
  revoked BIGINT
);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  -- 'token', 'door' (named by a door's own id) or 'current' (ends when idle)
  kind TEXT NOT NULL,
  token_hash TEXT UNIQUE,
  task TEXT NOT NULL,
  trust INTEGER NOT NULL,
  created BIGINT NOT NULL,
  last_seen BIGINT NOT NULL,
  ended BIGINT
);
CREATE INDEX sessions_by_agent ON sessions (agent, kind, last_seen);

CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  digest TEXT NOT NULL,
  agent TEXT NOT NULL,
  session TEXT NOT NULL,
  door TEXT NOT NULL,
  action TEXT NOT NULL,
  type TEXT NOT NULL,
  reason TEXT NOT NULL,
  rule TEXT NOT NULL,
  grant_subject TEXT NOT NULL,
  status TEXT NOT NULL,
  created BIGINT NOT NULL,
  expires BIGINT NOT NULL,
  decided_by TEXT NOT NULL DEFAULT '',
  note TEXT NOT NULL DEFAULT '',
  used BIGINT
);
CREATE INDEX approvals_by_digest ON approvals (digest, expires);
CREATE INDEX approvals_by_status ON approvals (status, agent);

CREATE TABLE grants (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  session TEXT,
  subject TEXT NOT NULL,
  created BIGINT NOT NULL,
  expires BIGINT
);
CREATE INDEX grants_by_subject ON grants (agent, subject);

CREATE TABLE spent_authorizations (
  id TEXT PRIMARY KEY,
  expires BIGINT NOT NULL
);
CREATE INDEX spent_authorizations_by_expiry ON spent_authorizations (expires);

CREATE TABLE limited_uses (
  agent TEXT NOT NULL,
  key TEXT NOT NULL,
  time BIGINT NOT NULL
);
CREATE INDEX limited_uses_by_key ON limited_uses (agent, key, time);

CREATE TABLE tool_pins (
  tool TEXT NOT NULL,
  -- A server that speaks both eras of MCP may define a tool differently in each.
  variant TEXT NOT NULL,
  server TEXT NOT NULL,
  definition TEXT NOT NULL,
  changed_server TEXT,
  changed_definition TEXT,
  PRIMARY KEY (tool, variant)
);
