-- What the state folder keeps in key files, for replicas that share this database.
CREATE TABLE shared_keys (
  name TEXT PRIMARY KEY,
  contents TEXT NOT NULL
);

CREATE TABLE approvers (
  name TEXT PRIMARY KEY,
  token_hash TEXT NOT NULL UNIQUE,
  created BIGINT NOT NULL
);

CREATE INDEX approvals_by_expiry ON approvals (expires);
CREATE INDEX limited_uses_by_time ON limited_uses (time);
