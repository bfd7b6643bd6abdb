CREATE TABLE scope_widenings (
  session TEXT NOT NULL,
  -- 'request', 'type' or 'tool'
  kind TEXT NOT NULL,
  value TEXT NOT NULL,
  created BIGINT NOT NULL
);
CREATE INDEX scope_widenings_by_session ON scope_widenings (session);

-- A model server's answers, kept so that a request has one type at every door and replica.
CREATE TABLE task_types (
  -- The SHA-256 of the model, the question and the request.
  digest TEXT PRIMARY KEY,
  answer TEXT NOT NULL
);
