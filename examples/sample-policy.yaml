# What `make run` serves: the built-in policy, where reads pass and writes ask, and one denied tool.
extends: coding

servers:
  files: {command: node, args: ["${env:SAMPLE_SERVER}", "${env:SAMPLE_FOLDER}"]}

mcp:
  files_move_file: {tier: deny, hint: Leave the file where it is.}
