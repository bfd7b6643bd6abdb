# @gongrzhe/server-gmail-autoauth-mcp. A sender chooses every header, so no mail vouches.
mcp:
  gmail_read_email: allow
  gmail_search_emails: allow
  gmail_list_*: allow
  gmail_get_filter: allow
  gmail_send_email: {tier: vouched, destinations: [to, cc, bcc, attachments]}
  gmail_draft_email: {tier: vouched, destinations: [to, cc, bcc, attachments]}
  gmail_download_attachment: {tier: vouched, destinations: [savePath, filename]}
  gmail_create_label: vouched
  gmail_get_or_create_label: vouched
  gmail_update_label: vouched
  # The label TRASH deletes, and a filter can forward all later mail.
  gmail_modify_email: prompt
  gmail_batch_modify_emails: prompt
  gmail_create_filter*: prompt
  gmail_delete_*: prompt
  gmail_batch_delete_emails: prompt
