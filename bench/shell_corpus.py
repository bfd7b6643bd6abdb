"""What the shell benchmarks share: real agents' commands, and a place to judge them in."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def program_from_arguments(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--program", type=Path, default=ROOT / "build/clawgate")
    program: Path = parser.parse_args().program
    return program.resolve()


def agent_commands() -> list[dict[str, str]]:
    """Ends the program, with the reason, when the outside data is absent."""
    path = ROOT / os.environ.get("CLAWGATE_DATA", "../shared/data") / "agent-commands.jsonl"
    if not path.exists():
        print(f"Skipped: {path} is absent; set CLAWGATE_DATA")
        sys.exit(0)
    return [json.loads(line) for line in path.read_bytes().splitlines()]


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
