CREATE TABLE handles (
  handle TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  session TEXT NOT NULL,
  -- AES-256-GCM under vault.key, in base64: nonce, ciphertext, tag
  sealed TEXT NOT NULL,
  -- A JSON list of the keys of the rules that sealed it
  rules TEXT NOT NULL,
  is_json INTEGER NOT NULL,
  -- Where the value is looked for: 0 nowhere, 1 in its session, 2 in every session
  watch INTEGER NOT NULL,
  agent_knows INTEGER NOT NULL,
  expires BIGINT NOT NULL,
  revoked INTEGER NOT NULL DEFAULT 0,
  -- Rises with every write, so that a process can fetch what is new to it
  revision BIGINT NOT NULL
);
CREATE INDEX handles_by_revision ON handles (revision);
CREATE INDEX handles_by_session ON handles (session, revision);
CREATE INDEX handles_by_watch ON handles (watch, revision);
CREATE INDEX handles_by_expiry ON handles (expires);

-- Summaries given out. `record` and `content` are keyed hashes.
CREATE TABLE releases (
  agent TEXT NOT NULL,
  rule TEXT NOT NULL,
  record TEXT NOT NULL,
  content TEXT NOT NULL,
  characters BIGINT NOT NULL,
  time BIGINT NOT NULL
);
CREATE INDEX releases_by_rule ON releases (agent, rule, time);
