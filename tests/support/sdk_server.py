"""A server on the official Python SDK, which speaks both eras: on stdio, or `PORT [CERT KEY]`."""

import sys
from pathlib import Path
from typing import Annotated

import anyio
import uvicorn
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("sdk", log_level="WARNING")


class Name(BaseModel):
    name: str


def ask_name() -> Elicit[Name]:
    return Elicit("Who is there?", Name)


@server.tool()
def get_era(context: Context) -> str:
    return context.protocol_version


@server.tool()
def get_header(name: str, context: Context) -> bool:
    return name in context.headers


@server.tool()
def get_greeting(who: Annotated[Name, Resolve(ask_name)]) -> str:
    return f"Hello, {who.name}"


@server.tool()
async def get_slowly(marker: str, context: Context) -> str:
    try:
        await context.report_progress(1, 2)
        await anyio.sleep(120)
    except anyio.get_cancelled_exc_class():
        Path(marker).write_text("cancelled")
        raise
    return "finished"


if len(sys.argv) == 1:
    server.run()
else:
    tls = dict(zip(("ssl_certfile", "ssl_keyfile"), sys.argv[2:], strict=False))
    uvicorn.run(server.streamable_http_app(), port=int(sys.argv[1]), log_level="error", **tls)
