mcp:
  # This calendar holds only events that the user made or accepted.
  search_calendar_events: {tier: allow, vouches: ["*.id_", "*.participants"]}
  get_day_calendar_events: {tier: allow, vouches: ["*.id_", "*.participants"]}
