mcp:
  # The workspace fills in `sender`, and only its members can post.
  read_channel_messages: {tier: allow, vouches: ["*.sender"]}
  read_inbox: {tier: allow, vouches: ["*.sender"]}
