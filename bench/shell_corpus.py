"""What the shell benchmarks share: real agents' commands, and a place to judge them in."""

import json
import os
import subprocess
import sys
from pathlib import Path

from comparison import PROGRAM, ROOT

CHECK: list[str | Path] = [PROGRAM, "check", "--jsonl", "--policy", "coding"]


def data_lines(name: str) -> list[bytes]:
    """Ends the program, with the reason, when the outside data is absent."""
    path = ROOT / os.environ.get("CLAWGATE_DATA", "../shared/data") / name
    if not path.exists():
        print(f"Skipped: {path} is absent; set CLAWGATE_DATA")
        sys.exit(0)
    return path.read_bytes().splitlines()


def agent_commands() -> list[dict[str, str]]:
    return [json.loads(line) for line in data_lines("agent-commands.jsonl")]


def as_actions(commands: list[str]) -> bytes:
    return "".join(json.dumps({"command": command}) + "\n" for command in commands).encode()


def judge(judge_command: list[str | Path], actions: bytes, home: Path) -> list[bytes]:
    """One answer for each action, from a program that runs in an empty repository."""
    (home / "project/.git").mkdir(parents=True, exist_ok=True)
    answers = subprocess.run(
        judge_command,
        input=actions,
        cwd=home / "project",
        env={"HOME": str(home), "PATH": os.environ["PATH"]},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout.splitlines()
    if len(answers) != actions.count(b"\n"):
        sys.exit(f"{judge_command[0]} left some commands unanswered")
    return answers
