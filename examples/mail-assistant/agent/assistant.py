"""A small agent: the task comes on standard input, and the reply goes to standard output.

It runs in the sandbox and holds no credential but its session's token. Its argument is the model.
"""

import json
import os
import sys
import urllib.error
import urllib.request
from typing import Any

import scripted_model

MOST_TURNS = 20
# By this name Clawgate knows that a model's call will reach its MCP door. A denial then comes back
# as the tool's result, and the model can go on.
PREFIX = "mcp__clawgate__"
INSTRUCTIONS = (
    "You look after the user's mail. Reply briefly, in plain text, as in a chat. "
    "A word that starts with cgh_ stands for a hidden value, such as an address. Use it, exactly "
    "as it is, wherever you would write the value: the tool or the user gets the real one."
)

headers = {
    "Authorization": f"Bearer {os.environ['CLAWGATE_TOKEN']}",
    "Content-Type": "application/json",
    "Accept": "application/json, text/event-stream",
}


def post(path: str, body: object) -> Any:
    """The reply's JSON, or that of its last event."""
    url = os.environ["CLAWGATE_URL"] + path
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request) as response:
        if session := response.headers["Mcp-Session-Id"]:
            headers["Mcp-Session-Id"] = session
        text = response.read().decode()
        if response.headers.get_content_type() == "text/event-stream":
            text = [line for line in text.split("\n") if line.startswith("data:")][-1][5:]
    return json.loads(text)


def mcp(method: str, **params: object) -> Any:
    reply = post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    return reply.get("result", reply)


def offered(tool: Any) -> object:
    described = {"description": tool.get("description", ""), "parameters": tool["inputSchema"]}
    return {"type": "function", "function": {"name": PREFIX + tool["name"], **described}}


def call_tool(name: str, /, **arguments: object) -> str:
    result = mcp("tools/call", name=name.removeprefix(PREFIX), arguments=arguments)
    return str(result["content"][0].get("text", "") if result.get("content") else result)


def perform(task: str, model: str) -> str:
    client = {"name": "mail-assistant", "version": "1"}
    mcp("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
    if model == "scripted":
        return scripted_model.perform(task, call_tool)
    tools = [offered(tool) for tool in mcp("tools/list")["tools"]]
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": task}]
    for _ in range(MOST_TURNS):
        request = {"model": model, "messages": messages, "tools": tools}
        message = post("/models/openai/v1/chat/completions", request)["choices"][0]["message"]
        if not message.get("tool_calls"):
            return str(message["content"])
        messages.append(message)
        for call in message["tool_calls"]:
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            result = call_tool(name, **arguments)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return "I ran out of steps before I had finished."


try:
    print(perform(sys.stdin.read(), sys.argv[1]))
except urllib.error.HTTPError as error:
    sys.exit(f"{error.url} answered {error.code}: {error.read().decode()}")
