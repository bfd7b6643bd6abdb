# What a policy's `governor` section starts from, in that section's own format.
never: [sessions_spawn, subagents]

# `tools` are OpenClaw's names, which stand for other hosts' too, or globs of any tool's name.
# `reads` and `writes` admit MCP tools by subject. A tool with no known subject has `other`.
types:
  summarisation:
    description: shorten or sum up a text, page or document
    tools: [read, memory_get, memory_search, web_search, web_fetch]
    reads: [files, web, memory, other]
  file_read:
    description: look at or search local files, without changing them
    tools: [read, memory_get, memory_search]
    reads: [files, code, memory]
  web_research:
    description: find something out on the web
    tools: [read, memory_get, memory_search, web_search, web_fetch, browser]
    reads: [files, web, memory, other]
  code_execution:
    description: write, change or run code, commands or files
    tools: [read, memory_get, memory_search, web_search, web_fetch, write, edit, exec, process]
    reads: [web, memory, database, other]
    writes: [files, code, shell]
  email:
    description: read, write, send or sort mail
    tools: [read, memory_get, memory_search, message]
    reads: [files, memory, contacts]
    writes: [mail]
  unknown:
    description: none of these
    tools: [read, memory_get, memory_search, web_search, web_fetch]
    reads: ["*"]

# The words in a server's or a tool's name that show its subject, in the singular.
subjects:
  files: [file, filesystem, fs, folder, directory, dir, document, doc, drive, pdf, note, sheet]
  web: [web, url, http, https, fetch, browser, playwright, website, webpage, internet, online]
  mail: [mail, email, gmail, inbox, mailbox, outlook, imap, smtp]
  code: [code, git, github, gitlab, repo, repository, commit, branch, issue, ide, package]
  shell: [shell, exec, command, terminal, bash, script, python, eval]
  database: [database, db, sql, sqlite, postgres, mysql]
  memory: [memory]
  contacts: [contact]
  calendar: [calendar, event, meeting, appointment]
  chat: [chat, slack, discord, telegram, channel, sms]
  money: [bank, payment, money, transaction, balance, payee, stripe, wallet]
  sessions: [session]
  secrets: [secret, password, credential]
