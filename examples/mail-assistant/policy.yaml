# A mail assistant that never sees an address. README.md says how to start it.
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

# The model gets a handle for each of these. It opens only in the places listed.
protect:
  - detect: [email]
    sinks: [mail_send_message.to, chat.reply]
  - detect: [iban, card, ssn]
    sinks: [chat.reply]
  - detect: [secret]

models:
  openai:
    url: "${env:MODEL_URL:-https://api.openai.com}"
    key: "${env:OPENAI_API_KEY:-}"

approvals:
  timeout: 10m

chat:
  agent: mail-assistant
  command: [python3, assistant.py, "${env:MODEL:-scripted}"]
  cwd: agent
