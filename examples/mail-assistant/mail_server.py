"""An MCP server over a Maildir. It runs beside the gateway, outside the agent's sandbox.

A mail is sent by the program in SENDMAIL, such as `msmtp -t`. Without one it is only saved.
"""

import email.policy
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from email.message import EmailMessage
from pathlib import Path
from typing import Any

MAILDIR = Path(os.environ["MAILDIR"]).expanduser()
LISTED = 30


def newest_files() -> dict[str, Path]:
    files = sorted([*MAILDIR.glob("new/*"), *MAILDIR.glob("cur/*")], key=os.path.getmtime)
    # A Maildir keeps a mail's flags after the colon.
    return {file.name.partition(":")[0]: file for file in reversed(files)}


def parsed(file: Path) -> Any:
    return email.message_from_bytes(file.read_bytes(), policy=email.policy.default)


def head_of(mail: EmailMessage) -> dict[str, str]:
    return {name: str(mail.get(name, "")) for name in ("from", "date", "subject")}


def list_messages() -> object:
    """Lists the newest mails in the inbox."""
    return [{"id": id, **head_of(parsed(file))} for id, file in [*newest_files().items()][:LISTED]]


def read_message(id: str) -> object:
    """Reads one mail."""
    mail = parsed(newest_files()[id])
    body = mail.get_body(("plain", "html"))
    return {**head_of(mail), "body": body.get_content() if body else ""}


def send_message(to: str, subject: str, body: str) -> object:
    """Sends a mail."""
    mail = EmailMessage()
    mail["To"], mail["Subject"] = to, subject
    mail.set_content(body)
    if sendmail := shlex.split(os.environ.get("SENDMAIL", "")):
        subprocess.run(sendmail, input=bytes(mail), check=True, capture_output=True)
        return "sent"
    (MAILDIR / "outbox").mkdir(exist_ok=True)
    (MAILDIR / "outbox" / f"{time.time_ns()}.eml").write_bytes(bytes(mail))
    return "saved in the outbox"


TOOLS: dict[str, Callable[..., object]] = {
    "list_messages": list_messages,
    "read_message": read_message,
    "send_message": send_message,
}


def definition(name: str) -> object:
    tool = TOOLS[name]
    fields = {field: {"type": "string"} for field in tool.__annotations__ if field != "return"}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return {"name": name, "description": tool.__doc__, "inputSchema": schema}


def call(name: str, arguments: dict[str, str]) -> object:
    try:
        result = TOOLS[name](**arguments)
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        return {"content": [{"type": "text", "text": text}]}
    except (LookupError, TypeError, ValueError, OSError, subprocess.SubprocessError) as error:
        return {"content": [{"type": "text", "text": repr(error)}], "isError": True}


def reply_to(method: str, params: Any) -> dict[str, object]:
    if method == "initialize":
        offer = {"capabilities": {"tools": {}}, "serverInfo": {"name": "mail", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **offer}}
    if method == "tools/list":
        return {"result": {"tools": [definition(name) for name in TOOLS]}}
    if method == "tools/call":
        return {"result": call(params["name"], params.get("arguments", {}))}
    return {"error": {"code": -32601, "message": "Method not found"}}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        reply = reply_to(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
