# The same assistant, with its tasks and its questions on Telegram.
extends: policy.yaml

approvals:
  channels:
    - telegram:
        url: "${env:TELEGRAM_URL:-https://api.telegram.org}"
        token: "${env:TELEGRAM_TOKEN}"
        people: {me: "${env:TELEGRAM_ID}"}
