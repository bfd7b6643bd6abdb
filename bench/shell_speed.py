#!/usr/bin/env python3
"""Times shell decisions beside nah's: each is one process that judges the same commands."""

import sys
import tempfile
import time
from pathlib import Path

from shell_corpus import ROOT, agent_commands, as_actions, judge, program_from_arguments

TARGET = 15
ROUNDS = 3
# nah's classifier alone, without its hook's log.
NAH = """
import json, sys
from nah.bash import classify_command
for line in sys.stdin:
    print(classify_command(json.loads(line)["command"]).final_decision)
"""


def seconds(command: list[str | Path], actions: bytes, home: Path) -> float:
    start = time.perf_counter()
    judge(command, actions, home)
    return time.perf_counter() - start


def main() -> int:
    judges: dict[str, list[str | Path]] = {
        "Clawgate": [program_from_arguments(__doc__), "check", "--jsonl", "--policy", "coding"],
        "nah 0.11": [ROOT / ".deps/bench-shell/bin/python", "-c", NAH],
    }
    commands = [row["command"] for row in agent_commands()]
    actions = as_actions(commands)
    rates = dict.fromkeys(judges, 0.0)
    with tempfile.TemporaryDirectory() as home:
        for _ in range(ROUNDS):
            for name, command in judges.items():
                start_up = seconds(command, b"", Path(home))
                rate = len(commands) / (seconds(command, actions, Path(home)) - start_up)
                rates[name] = max(rates[name], rate)
    for name, rate in rates.items():
        print(f"{name}: {rate:,.0f} decisions a second")
    ratio = rates["Clawgate"] / rates["nah 0.11"]
    print(f"{ratio:.1f} times as many; the target is {TARGET}")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
