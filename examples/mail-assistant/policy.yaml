# A mail assistant that takes its tasks from Telegram. README.md says how to start it.
extends: assistant

servers:
  mail:
    command: python3
    args: [mail_server.py]
    cwd: .
    env:
      MAILDIR: "${env:MAILDIR:-mail}"
      SENDMAIL: "${env:SENDMAIL:-}"

mcp:
  mail_list_messages: allow
  mail_read_message: allow
  mail_send_message: {tier: vouched, limit: 20/day}

# The model sees no account, card or social security number. You see them in its reply.
protect:
  - detect: [iban, card, ssn]
    sinks: [chat.reply]
  - detect: [secret]

models:
  openai:
    url: "${env:MODEL_URL:-https://api.openai.com}"
    key: "${env:OPENAI_API_KEY}"

approvals:
  timeout: 10m
  channels:
    - telegram:
        url: "${env:TELEGRAM_URL:-https://api.telegram.org}"
        token: "${env:TELEGRAM_TOKEN}"
        people: {me: "${env:TELEGRAM_ID}"}

chat:
  agent: mail-assistant
  command: [python3, assistant.py, "${env:MODEL:-gpt-5-mini}"]
  cwd: agent
