#!/bin/sh
# Usage: start-gateway.sh FOLDER [serve's flags]
# Serves, and leaves in FOLDER all that the agent's container may have: its token, and the
# certificates to trust. The operator port stays on this container's loopback.
set -eu
handover=$1
shift
if [ ! -s "$handover/token" ]; then
  clawgate agent revoke agent >/dev/null 2>&1 || true
  clawgate agent add agent >"$handover/token"
fi
authority=$(clawgate authority)
{ echo "$authority"; cat /etc/ssl/certs/ca-certificates.crt; } >"$handover/ca-bundle.pem"
exec clawgate serve --listen 0.0.0.0:8080 --proxy-listen 0.0.0.0:8443 "$@"
