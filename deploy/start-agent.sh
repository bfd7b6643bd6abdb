#!/bin/sh
# Usage: start-agent.sh FOLDER GATEWAY COMMAND...
# Runs the command with the variables that lead it to the gateway, whose files are in FOLDER.
set -eu
token=$(cat "$1/token")
bundle=$1/ca-bundle.pem
url=http://$2:8080
proxy=http://agent:$token@$2:8443
direct=$2,localhost,127.0.0.1
shift 2
export CLAWGATE_URL="$url" CLAWGATE_TOKEN="$token"
export HTTP_PROXY="$proxy" HTTPS_PROXY="$proxy" http_proxy="$proxy" https_proxy="$proxy"
export NO_PROXY="$direct" no_proxy="$direct" NODE_USE_ENV_PROXY=1
export SSL_CERT_FILE="$bundle" CURL_CA_BUNDLE="$bundle" GIT_SSL_CAINFO="$bundle"
export REQUESTS_CA_BUNDLE="$bundle" PIP_CERT="$bundle" NODE_EXTRA_CA_CERTS="$bundle"
export ANTHROPIC_BASE_URL="$url/models/anthropic" ANTHROPIC_API_KEY="$token"
export OPENAI_BASE_URL="$url/models/openai/v1" OPENAI_API_KEY="$token"
export GOOGLE_GEMINI_BASE_URL="$url/models/gemini" GEMINI_API_KEY="$token"
# Without this, git sends the proxy's password only after a refusal.
export GIT_HTTP_PROXY_AUTHMETHOD=basic
exec "$@"
