# Where each agent host keeps its hooks, and what `clawgate install` adds there.
#
#   folder     the host's settings folder, in the home folder or in a project
#   variable   names another place for the user's folder
#   file       the settings file in it; `project_file` where a project can have its own
#   defaults   keys that the file needs, added when it lacks them
#   list       the keys that lead to the list of hooks
#   prompts    the same for hooks on the user's messages, which `install --prompts` adds to
#   entry      what goes in those lists. COMMAND is the hook's command line, PLUGIN the plugin's folder.
#   suffix     ends the command line, so that the call is blocked even if Clawgate cannot start
#   off        [keys, value]: settings that turn the hook off
#   then       what is left for the user to do
#
# Every time-out is 300 s, which is the most that Hermes takes.

claude:
  title: Claude Code
  folder: .claude
  variable: CLAUDE_CONFIG_DIR
  file: settings.json
  project_file: settings.json
  list: [hooks, PreToolUse]
  prompts: [hooks, UserPromptSubmit]
  entry: {matcher: "*", hooks: [{type: command, command: COMMAND, timeout: 300, onFailure: block}]}
  off: [[[disableAllHooks], true]]
  then: Restart Claude Code.

codex:
  title: Codex
  folder: .codex
  variable: CODEX_HOME
  file: hooks.json
  project_file: hooks.json
  list: [hooks, PreToolUse]
  prompts: [hooks, UserPromptSubmit]
  entry: {matcher: "*", hooks: [{type: command, command: COMMAND, timeout: 300}]}
  suffix: " || exit 2"
  then: Start Codex and trust the hook under /hooks. Until then Codex skips it, and every tool runs.

gemini:
  title: Gemini CLI
  folder: .gemini
  file: settings.json
  project_file: settings.json
  list: [hooks, BeforeTool]
  prompts: [hooks, BeforeAgent]
  entry: {matcher: ".*", hooks: [{type: command, command: COMMAND, timeout: 300000}]}
  suffix: " || exit 2"
  off: [[[hooksConfig, enabled], false]]
  then: Restart Gemini CLI.

cursor:
  title: Cursor
  folder: .cursor
  file: hooks.json
  project_file: hooks.json
  defaults: {version: 1}
  list: [hooks, preToolUse]
  entry: {command: COMMAND, timeout: 300, failClosed: true}
  then: Restart Cursor.

deepagents:
  title: DeepAgents
  folder: .deepagents
  file: hooks.json
  project_file: hooks.json
  list: [hooks, PreToolUse]
  entry: {matcher: "*", hooks: [{type: command, command: COMMAND, timeout: 300}]}
  then: Restart dcode.

hermes:
  title: Hermes
  folder: .hermes
  variable: HERMES_HOME
  file: config.yaml
  list: [hooks, pre_tool_call]
  entry: {command: COMMAND, timeout: 300, fail_closed: true}
  then: Start Hermes and accept the hook, or set HERMES_ACCEPT_HOOKS=1. Until then Hermes skips it, and every tool runs.

openclaw:
  title: OpenClaw
  folder: .openclaw
  variable: OPENCLAW_STATE_DIR
  file: openclaw.json
  list: [plugins, load, paths]
  entry: PLUGIN
  off: [[[plugins, enabled], false], [[plugins, entries, clawgate, enabled], false]]
  then: Restart OpenClaw's gateway.
