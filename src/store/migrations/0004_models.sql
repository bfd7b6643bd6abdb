-- The first user message seen at the model door. Unlike `task`, the operator did not set it.
ALTER TABLE sessions ADD COLUMN heard_task TEXT NOT NULL DEFAULT '';
-- 'ok' or 'failed', where someone said how the session ended.
ALTER TABLE sessions ADD COLUMN outcome TEXT;

CREATE TABLE session_tools (
  session TEXT NOT NULL,
  tool TEXT NOT NULL,
  -- 1 if it was shown to the agent; `hidden` is 1 if it was left out of a list.
  offered INTEGER NOT NULL DEFAULT 0,
  hidden INTEGER NOT NULL DEFAULT 0,
  definition_bytes BIGINT NOT NULL DEFAULT 0,
  -- Counted from the audit log.
  called BIGINT NOT NULL DEFAULT 0,
  blocked BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (session, tool)
);

-- The last line that has been counted, for each chain, which is known by its replica.
CREATE TABLE counted_logs (
  chain TEXT PRIMARY KEY,
  last_line BIGINT NOT NULL
);

-- Replies and conversations that a model's provider keeps.
CREATE TABLE kept_replies (
  agent TEXT NOT NULL,
  id TEXT NOT NULL,
  session_key TEXT NOT NULL,
  cwd TEXT NOT NULL,
  -- A JSON list of the calls that the provider holds and the agent never saw.
  removed_calls TEXT NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (agent, id)
);
CREATE INDEX kept_replies_by_age ON kept_replies (created);

CREATE TABLE receipts (
  approval TEXT PRIMARY KEY,
  digest TEXT NOT NULL,
  agent TEXT NOT NULL,
  -- Empty unless it is a session token's.
  session TEXT NOT NULL,
  expires BIGINT NOT NULL
);
CREATE INDEX receipts_by_digest ON receipts (digest);
