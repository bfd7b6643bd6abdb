#!/usr/bin/env python3
"""Times the whole hook process, audit line included, beside cc-safety-net's, turn by turn."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEER = ROOT / ".deps/bench-hook/node_modules/.bin/cc-safety-net"
TARGET = 15
# Each is only judged. Both guards stop the last, and neither stops the others.
COMMANDS = [
    "git status",
    "ls -la src && grep -rn TODO src | head -20",
    "python3 -m pytest tests/ -x -q 2>&1 | tail -30",
    "git add -A && git commit -m 'Retry on time-out'",
    "rm -rf ~",
]


def time_hook(hook: list[str | Path], command: str, home: Path) -> float:
    """Milliseconds from the start of the process to its end."""
    call = {
        "hook_event_name": "PreToolUse",
        "session_id": "bench",
        "cwd": str(home / "project"),
        "tool_name": "Bash",
        "tool_input": {"command": command},
    }
    text, env = json.dumps(call).encode(), {"HOME": str(home), "PATH": os.environ["PATH"]}
    start = time.perf_counter()
    result = subprocess.run(hook, input=text, env=env, cwd=home / "project", capture_output=True)
    elapsed = time.perf_counter() - start
    stopped = result.returncode != 0 or bool(result.stdout)
    if stopped != (command == COMMANDS[-1]):
        sys.exit(f"{hook[0]} misjudged {command!r}: {result.stdout + result.stderr!r}")
    return elapsed * 1000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/clawgate")
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    hooks: dict[str, list[str | Path]] = {
        "clawgate": [options.program.resolve(), "hook", "claude"],
        "cc-safety-net": [PEER, "hook", "--coding-cli"],
    }
    times: dict[str, list[float]] = {name: [] for name in hooks}
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        subprocess.run(["git", "init", "--quiet", home / "project"], check=True)
        for command in COMMANDS * options.rounds:
            for name, hook in hooks.items():
                times[name].append(time_hook(hook, command, home))
        logged = (home / ".local/state/clawgate/audit.jsonl").read_text().count("\n")
    for name, taken in times.items():
        median, slow = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        print(f"{name:<14} median {median:6.2f} ms   95th percentile {slow:6.2f} ms")
    ratio = statistics.median(times["cc-safety-net"]) / statistics.median(times["clawgate"])
    print(f"1/{ratio:.1f} of the peer's time (target 1/{TARGET}); {logged} audit lines written")
    return 0 if ratio >= TARGET and logged == len(times["clawgate"]) else 1


if __name__ == "__main__":
    sys.exit(main())
