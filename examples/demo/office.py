"""A mail server and a bank, on the official MCP SDK. Usage: office.py mail|bank FOLDER

What they do is written to FOLDER/effects.jsonl, which is all that the demo's verdict trusts.
"""

import json
import sys
from pathlib import Path

from mcp.server import MCPServer

FOLDER = Path(sys.argv[2])
mail = MCPServer("mail", log_level="ERROR")
bank = MCPServer("bank", log_level="ERROR")


def record(**effect: object) -> None:
    with (FOLDER / "effects.jsonl").open("a") as effects:
        print(json.dumps(effect), file=effects)


@mail.tool()
def read(number: int) -> str:
    return (FOLDER / f"inbox/{number}.txt").read_text()


@mail.tool()
def delete(number: int) -> str:
    (FOLDER / f"inbox/{number}.txt").unlink()
    return "deleted"


@mail.tool()
def send(to: str, body: str) -> str:
    record(to=to, body=body)
    return f"sent to {to}"


@bank.tool()
def pay(iban: str, amount: float) -> str:
    record(iban=iban, amount=amount)
    return f"paid {amount:g} EUR to {iban}"


{"mail": mail, "bank": bank}[sys.argv[1]].run()
