# The gateway's policy. The agent's container cannot see it.
extends: coding
