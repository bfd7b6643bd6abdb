"""A stdio MCP server with one tool, quick enough that a proxy in front of it sets the pace.

Its argument is the core to run on, since it would otherwise share its parent's.
"""

import json
import os
import sys
from typing import Any

TOOL = {
    "name": "get_note",
    "description": "Gives the note with this title.",
    "inputSchema": {"type": "object", "properties": {"title": {"type": "string"}}},
}


def reply_to(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "tools/call":
        text = f"{params['arguments']['title']}: the walk starts at nine, by the old bridge."
        return {"result": {"content": [{"type": "text", "text": text}]}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    return {"error": {"code": -32601, "message": "Method not found"}}


def main() -> None:
    os.sched_setaffinity(0, {int(sys.argv[1])})
    unread = b""
    while arrived := os.read(0, 1 << 16):
        *lines, unread = (unread + arrived).split(b"\n")
        for message in map(json.loads, lines):
            if "id" in message:
                reply = reply_to(message["method"], message.get("params", {}))
                sys.stdout.write(
                    json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}) + "\n"
                )
        sys.stdout.flush()


if __name__ == "__main__":
    main()
