"""A gateway in front of a recording MCP server and a model that streams until told to stop."""

import contextlib
import re
import socket
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.gateway import Gateway
from support.servers import RecordingServer

STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n"
WORD = b'data: {"choices":[{"index":0,"delta":{"content":"word "}}]}\n\n'
STREAM_END = (
    b'data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}\n\ndata: [DONE]\n\n'
)


class StreamingModel:
    """Starts every reply, and leaves it open while `holds` is set."""

    def __init__(self) -> None:
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=4096)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.holds = False
        self.open: list[socket.socket] = []
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self) -> None:
        while True:
            connection, _ = self.listener.accept()
            request = b""
            while not request.endswith(b"}"):
                request += connection.recv(65536)
            self.open.append(connection)
            connection.sendall(STREAM_HEAD + WORD)
            if not self.holds:
                self.finish()

    def finish(self) -> None:
        while self.open:
            with self.open.pop() as connection:
                connection.sendall(STREAM_END)


@dataclass
class Rig:
    gateway: Any
    model: StreamingModel
    bank: Any

    def megabytes(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.gateway.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) / 1000

    def answer(self, approval: str) -> None:
        token = (self.gateway.state / "operator.token").read_text().strip()
        url = f"http://{self.gateway.address('Operator')}/api/approvals/{approval}/approve"
        self.gateway.http.post(url, headers=self.gateway.headers(token)).raise_for_status()


@contextlib.contextmanager
def running_rig(store: str = "sqlite") -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as name:
        gateway, model = Gateway(Path(name)), StreamingModel()
        bank = RecordingServer(Path(name), dict.fromkeys(["get_account", "pay", "wire", "close"]))
        policy = {
            "extends": "coding",
            "store": store,
            "servers": {"bank": bank.entry},
            "models": {"m": {"url": model.url}},
            "mcp": {"bank_pay": "allow", "bank_wire": "prompt", "bank_close": "deny"},
            "protect": [{"tool": "bank_get_account", "fields": ["iban"], "sinks": ["bank_pay.to"]}],
        }
        try:
            yield Rig(gateway.serve(policy), model, bank)
        finally:
            gateway.stop()
