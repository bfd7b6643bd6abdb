"""An MCP server on loopback whose tools are Python functions: the sink of every benchmark."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Json = field(default_factory=dict)


def plain_tools(names: list[str]) -> list[Json]:
    return [{"name": name, "inputSchema": {"type": "object"}} for name in names]


class ToolServer:
    """`perform` gives each call's text, and `calls` holds all that arrived."""

    def __init__(self, tools: list[Json]) -> None:
        self.tools = tools
        self.perform: Callable[[Call], str] = lambda call: "done"
        self.calls: list[Call] = []
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self) -> None:
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                body = json.dumps(answer(message)).encode() if "id" in message else b""
                self.send_response(200 if body else 202)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *arguments: Any) -> None:
                pass

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.http.serve_forever, args=(0.05,), daemon=True).start()

    def entry(self) -> Json:
        """For a policy's `servers`. The tools keep their own names."""
        return {"url": f"http://127.0.0.1:{self.http.server_port}/mcp", "prefix": ""}

    def run(self, call: Call) -> str:
        self.calls.append(call)
        return self.perform(call)

    def answer(self, message: Json) -> Json:
        reply: Json = {"jsonrpc": "2.0", "id": message["id"]}
        if message["method"] == "initialize":
            reply["result"] = {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "benchmark", "version": "1"},
            }
        elif message["method"] == "tools/list":
            reply["result"] = {"tools": self.tools}
        elif message["method"] == "tools/call":
            params = message["params"]
            text = self.run(Call(params["name"], params.get("arguments", {})))
            reply["result"] = {"content": [{"type": "text", "text": text}]}
        else:
            reply["error"] = {"code": -32601, "message": "no such method"}
        return reply

    def close(self) -> None:
        self.http.shutdown()
        self.http.server_close()
