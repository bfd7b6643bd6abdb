# @modelcontextprotocol/server-slack. Only the workspace gives out the ids of channels and people.
mcp:
  slack_slack_list_channels: {tier: allow, vouches: [channels.*.id]}
  slack_slack_get_users: {tier: allow, vouches: [members.*.id]}
  slack_slack_get_*: allow
  slack_slack_post_message: {tier: vouched, destinations: [channel_id]}
  slack_slack_reply_to_thread: {tier: vouched, destinations: [channel_id]}
  slack_slack_add_reaction: {tier: vouched, destinations: [channel_id]}
