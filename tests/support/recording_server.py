"""The program behind RecordingServer. It uses no SDK, so that it can also misbehave.

A call with the argument `_sleep` answers after so many seconds, one with `_exit` ends the server
before it answers, and one with `_changed` announces a new list of tools.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

TOOLS_FILE, CALLS_FILE = map(Path, sys.argv[1:3])
OUTPUT = threading.Lock()


def send(**message):
    with OUTPUT:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call_tool(request_id, params):
    arguments = params.get("arguments", {})
    time.sleep(arguments.get("_sleep", 0))
    if "_exit" in arguments:
        os._exit(1)
    if "_changed" in arguments:
        send(method="notifications/tools/list_changed")
    value = json.loads(TOOLS_FILE.read_text())["tools"][params["name"]]
    value = arguments if value is None else value
    if not (isinstance(value, dict) and "content" in value):
        text = value if isinstance(value, str) else json.dumps(value)
        value = {"content": [{"type": "text", "text": text}]}
    send(id=request_id, result=value)


def list_tools():
    offer = json.loads(TOOLS_FILE.read_text())
    return [
        {"name": name, "inputSchema": {"type": "object"}, **offer["definitions"].get(name, {})}
        for name in offer["tools"]
    ]


for line in sys.stdin:
    message = json.loads(line)
    method, request_id = message.get("method"), message.get("id")
    if request_id is None or method is None:
        continue
    if method == "initialize":
        greeting = {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {"listChanged": True}},
            "serverInfo": {"name": "recording", "version": "1"},
        }
        send(id=request_id, result=greeting)
    elif method == "tools/list":
        send(id=request_id, result={"tools": list_tools()})
    elif method == "tools/call":
        with CALLS_FILE.open("a") as calls:
            calls.write(json.dumps(message["params"]) + "\n")
        threading.Thread(target=call_tool, args=(request_id, message["params"])).start()
    else:
        send(id=request_id, error={"code": -32601, "message": "no such method"})
