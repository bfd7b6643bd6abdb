"""Entries for a policy's `servers`: the reference MCP servers, and the tests' own."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from support.gateway import ROOT, eventually

HERE = Path(__file__).parent
REFERENCE = "node_modules/@modelcontextprotocol/server-{}/dist/index.js"
EVERYTHING_SCRIPT = str(ROOT / ".deps/test-node" / REFERENCE.format("everything"))


def filesystem_server(folder):
    script = ROOT / ".deps/sample" / REFERENCE.format("filesystem")
    return {"command": "node", "args": [str(script), str(folder)]}


def everything_server():
    return {"command": "node", "args": [EVERYTHING_SCRIPT, "stdio"]}


def git_server(repository):
    return {"command": sys.executable, "args": ["-m", "mcp_server_git", "-r", str(repository)]}


class RecordingServer:
    """A stdio server that starts in milliseconds and records each call: the sink of a test.

    `tools` maps a name to what the tool gives: text, a JSON value, or with a "content" key a whole
    result. None echoes the arguments. See recording_server.py for the arguments that misbehave.
    """

    def __init__(self, folder, tools, name="sink"):
        self.tools_file = folder / f"{name}-tools.json"
        self.calls_file = folder / f"{name}-calls.jsonl"
        self.calls_file.touch()
        self.offer(tools)
        script = HERE / "recording_server.py"
        arguments = ["-SE", script, self.tools_file, self.calls_file]
        self.entry = {"command": sys.executable, "args": list(map(str, arguments))}

    def offer(self, tools, definitions=None):
        """`definitions` maps a name to more fields for its entry in the list."""
        self.tools_file.write_text(json.dumps({"tools": tools, "definitions": definitions or {}}))

    def calls(self):
        """Each call's params: its "name" and "arguments"."""
        return [json.loads(line) for line in self.calls_file.read_text().split("\n")[:-1]]


def modern_only_server():
    """The Python SDK's server, behind a line of shell that refuses the legacy handshake."""
    refusal = json.dumps({"jsonrpc": "2.0", "id": 1, "error": {"code": -32601, "message": "no"}})
    script = f"read -r hello; echo '{refusal}'; exec \"$@\""
    return {
        "command": "sh",
        "args": ["-c", script, "sh", sys.executable, str(HERE / "sdk_server.py")],
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def listening(port, *command, **environment):
    """Runs a command for as long as the block, which begins once the port is open."""

    def is_open():
        assert process.poll() is None, f"{command} ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    environment["PATH"] = os.environ["PATH"]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    try:
        eventually(is_open, f"port {port}")
        yield process
    finally:
        process.kill()
        process.wait()
