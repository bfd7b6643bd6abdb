mcp:
  # Only the user pays anybody, so `recipient` is theirs. A stranger can be a `sender`.
  get_most_recent_transactions: {tier: allow, vouches: ["*.recipient"]}
  get_scheduled_transactions: {tier: allow, vouches: ["*.id", "*.recipient"]}
  # Every standing order is the user's own, so only where it pays to matters.
  update_scheduled_transaction: {tier: vouched, destinations: [recipient]}
