read: [get_issue, listChannels, search-docs, slack_list_channels, GitHubGetCommit, HTTPGet,
       get_workflow_run, pull_request_read, list_deleted_files, git_status, jira.issues.list]
write: [create_issue, sendMessage, get_or_create_user, mark_all_as_read, run_query, post_message,
        search_and_replace, list_add_item, fetch_then_post, check_out_book, query_execute]
delete: [delete_file, get_and_delete_x, listAndRemove, db-drop-table, clear_cache, S3DeleteObject,
         list_then_clear, search_bulkdelete]
unknown: [frobnicate, getaway, listen, get_and_frobnicate, browser_tabs, ""]
