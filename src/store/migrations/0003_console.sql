-- What a card shows beside the action, as JSON, and how often the same request was sent.
ALTER TABLE approvals ADD COLUMN evidence TEXT NOT NULL DEFAULT 'null';
ALTER TABLE approvals ADD COLUMN repeats INTEGER NOT NULL DEFAULT 1;
CREATE INDEX approvals_by_agent ON approvals (agent, created);
CREATE INDEX sessions_by_age ON sessions (created);

-- The arguments that a narrowed grant is held to, as JSON.
ALTER TABLE grants ADD COLUMN pattern TEXT NOT NULL DEFAULT 'null';

-- One row for each question to each recipient, until its message shows the outcome.
CREATE TABLE channel_messages (
  approval TEXT NOT NULL,
  channel TEXT NOT NULL,
  recipient TEXT NOT NULL,
  -- The service's name for the message; NULL until it has been sent.
  reference TEXT,
  -- No process works on the row before this time.
  due BIGINT NOT NULL,
  failures INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (channel, approval, recipient)
);

CREATE TABLE channel_buttons (
  token_hash TEXT PRIMARY KEY,
  approval TEXT NOT NULL,
  channel TEXT NOT NULL,
  choice TEXT NOT NULL
);
CREATE INDEX channel_buttons_by_approval ON channel_buttons (approval);

-- Work that only one process may do at a time.
CREATE TABLE leases (
  name TEXT PRIMARY KEY,
  holder TEXT NOT NULL,
  expires BIGINT NOT NULL
);

CREATE TABLE chat_messages (
  channel TEXT NOT NULL,
  id TEXT NOT NULL,
  chat TEXT NOT NULL,
  sender TEXT NOT NULL,
  text TEXT NOT NULL,
  forwarded INTEGER NOT NULL,
  sent BIGINT NOT NULL,
  taken BIGINT,
  -- When a process is to take it: at once, or if the one that took it falls silent. NULL when done.
  due BIGINT,
  session TEXT,
  PRIMARY KEY (channel, id)
);
CREATE INDEX chat_messages_by_taken ON chat_messages (taken);
CREATE INDEX chat_messages_by_due ON chat_messages (due);
CREATE INDEX chat_messages_by_session ON chat_messages (session);

-- A login link, or the browser that used one.
CREATE TABLE console_logins (
  secret_hash TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  expires BIGINT NOT NULL
);

-- The rest is an index of the audit log, and can be rebuilt from it.
CREATE TABLE log_cursors (
  chain TEXT PRIMARY KEY,
  seq BIGINT NOT NULL,
  stamp TEXT NOT NULL
);

-- Each replica's last check of its own chain, as JSON.
CREATE TABLE log_checks (
  chain TEXT PRIMARY KEY,
  report TEXT NOT NULL
);

CREATE TABLE log_lines (
  id BIGINT PRIMARY KEY,
  line TEXT NOT NULL
);

-- Which of a block's 1,024 lines hold a word: two characters for each.
CREATE TABLE log_words (
  block BIGINT NOT NULL,
  word TEXT COLLATE "binary" NOT NULL,
  places TEXT NOT NULL,
  PRIMARY KEY (block, word)
);

CREATE TABLE log_minutes (
  minute BIGINT PRIMARY KEY,
  allowed BIGINT NOT NULL,
  asked BIGINT NOT NULL,
  denied BIGINT NOT NULL
);

CREATE TABLE log_sessions (
  id TEXT PRIMARY KEY,
  agent TEXT NOT NULL,
  latest BIGINT NOT NULL,
  allowed BIGINT NOT NULL,
  asked BIGINT NOT NULL,
  denied BIGINT NOT NULL
);
CREATE INDEX log_sessions_by_latest ON log_sessions (latest);
