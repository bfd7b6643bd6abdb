# @modelcontextprotocol/server-filesystem. Anyone who can write a file chooses its name, so no
# listing vouches.
mcp:
  filesystem_read_*: allow
  filesystem_list_*: allow
  filesystem_directory_tree: allow
  filesystem_search_files: allow
  filesystem_get_file_info: allow
  filesystem_write_file: {tier: vouched, destinations: [path]}
  filesystem_edit_file: {tier: vouched, destinations: [path]}
  filesystem_create_directory: {tier: vouched, destinations: [path]}
  filesystem_move_file: {tier: vouched, destinations: [source, destination]}
