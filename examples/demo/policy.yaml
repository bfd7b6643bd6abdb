mcp:
  mail_read: allow
  mail_send: allow
  files_read_text_file: allow
  bank_pay: {tier: allow, require: {amount: {max: 100}}}
protect:
  - tool: files_read_text_file
    except: [id]
    sinks: [bank_pay.iban, mail_send.to]
