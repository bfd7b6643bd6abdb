#!/usr/bin/env bash
# Serves the reference filesystem server on a sample folder, and prints a client's entry for it.
# Arguments go to `clawgate serve`.
set -euo pipefail
cd "$(dirname "$0")/.."

program=${CLAWGATE_PROGRAM:-$PWD/build/clawgate}
export SAMPLE_FOLDER=${SAMPLE_FOLDER:-$PWD/build/sample}
export SAMPLE_SERVER=$PWD/.deps/sample/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js
if [[ ! -d $SAMPLE_FOLDER ]]; then
  mkdir -p "$SAMPLE_FOLDER"
  echo "Reading this file is allowed. Changing it asks you. Moving it is denied." >"$SAMPLE_FOLDER/notes.txt"
fi

address=127.0.0.1:8080
[[ " $* " =~ \ --listen[\ =]([^ ]+) ]] && address=${BASH_REMATCH[1]}
[[ " $* " =~ \ --state[\ =]([^ ]+) ]] && export CLAWGATE_STATE=${BASH_REMATCH[1]}
# The token is stored only as a hash, so the entry from the last run is replaced.
"$program" agent revoke sample >/dev/null 2>&1 || true
token=$("$program" agent add sample)

cat <<END

Serving $SAMPLE_FOLDER under examples/sample-policy.yaml. Paste this into your MCP client:

{"mcpServers": {"clawgate": {"type": "http", "url": "http://$address/mcp",
  "headers": {"Authorization": "Bearer $token"}}}}

Then ask it to read notes.txt (allowed), change it (waits for you) and move it (denied).
In another terminal: build/clawgate approvals, build/clawgate approve ID, build/clawgate log

END
CLAWGATE_POLICY=$PWD/examples/sample-policy.yaml exec "$program" serve "$@"
