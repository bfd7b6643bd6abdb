-- What the user said in a session after its task, and the tools that the operator listed for it.
CREATE TABLE session_words (
  session TEXT NOT NULL,
  -- 'message', 'request' (from the operator), 'tool', 'spawn' (a prompt for a subagent, by its
  -- digest alone), or 'opening' and 'tool_opening' (the start of the session's first conversation,
  -- and of its first with tools)
  kind TEXT NOT NULL,
  digest TEXT NOT NULL,
  ordinal BIGINT NOT NULL,
  words TEXT NOT NULL,
  PRIMARY KEY (session, kind, digest)
);
CREATE INDEX session_words_by_digest ON session_words (digest);

CREATE TABLE seen_results (
  session TEXT NOT NULL,
  id TEXT NOT NULL,
  ordinal BIGINT NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (session, id)
);
CREATE INDEX seen_results_in_order ON seen_results (session, ordinal);
CREATE INDEX seen_results_by_age ON seen_results (created);

-- Where values came from. `fingerprint` and `label` are keyed hashes; no value is stored.
CREATE TABLE sightings (
  agent TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  session TEXT NOT NULL,
  kind INTEGER NOT NULL,
  tool TEXT NOT NULL,
  field TEXT NOT NULL,
  relayed INTEGER NOT NULL,
  server TEXT NOT NULL,
  label TEXT NOT NULL,
  ordinal BIGINT NOT NULL,
  -- 1 for a write that the agent's other sessions must know of too
  lasting INTEGER NOT NULL,
  created BIGINT NOT NULL,
  PRIMARY KEY (agent, fingerprint, session, kind, tool, field, relayed)
);
CREATE INDEX sightings_by_label ON sightings (session, label) WHERE label != '';
CREATE INDEX sightings_by_age ON sightings (created);
