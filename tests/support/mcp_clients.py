"""MCP clients of a gateway: the official Python SDK, and a bare one for exact messages."""

import contextlib
import json

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from support.gateway import PATIENCE, PROGRAM

MODERN = "2026-07-28"


@contextlib.asynccontextmanager
async def sdk_client(gateway, mode="legacy", token=None, **options):
    async with httpx2.AsyncClient(headers=gateway.headers(token), timeout=PATIENCE) as http:
        transport = streamable_http_client(gateway.url + "/mcp", http_client=http)
        async with Client(transport, mode=mode, cache=None, **options) as client:
            yield client


def sdk_stdio_client(gateway, mode="legacy", **options):
    program = StdioServerParameters(
        command=str(PROGRAM), args=["mcp"], env=gateway.env, cwd=gateway.project
    )
    return Client(program, mode=mode, cache=None, **options)


async def tool_names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


def text_of(result):
    return "".join(part.text for part in result.content if part.type == "text")


class BareClient:
    """A legacy session over Streamable HTTP."""

    def __init__(self, gateway, token=None, version="2025-11-25"):
        self.http, self.url = gateway.http, gateway.url + "/mcp"
        self.headers = gateway.headers(token) | {"Accept": "application/json, text/event-stream"}
        me = {"name": "bare", "version": "1"}
        hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": me}
        opened = self.post(self.message("initialize", hello))
        self.greeting = opened.json()["result"]
        self.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]

    @staticmethod
    def message(method, params, request_id=1):
        return json.dumps({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})

    def post(self, body, **options):
        return self.http.post(self.url, content=body, headers=self.headers, **options)

    def request(self, method, params=None, request_id=1, **options):
        """The response, whether it comes as JSON or ends a stream."""
        answer = self.post(self.message(method, params or {}, request_id), **options)
        if "event-stream" not in answer.headers["Content-Type"]:
            return answer.json()
        events = [line[5:] for line in answer.text.split("\n") if line.startswith("data:")]
        return json.loads(events[-1])

    def call(self, tool, arguments=None, request_id=1, **options):
        params = {"name": tool, "arguments": arguments or {}}
        return self.request("tools/call", params, request_id, **options)

    def text(self, tool, arguments=None):
        return self.call(tool, arguments)["result"]["content"][0]["text"]

    def tool_names(self):
        return {tool["name"] for tool in self.request("tools/list")["result"]["tools"]}
