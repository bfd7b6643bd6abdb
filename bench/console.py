#!/usr/bin/env python3
"""Times the console's pages and searches over a log of a million made-up events."""

import argparse
import hashlib
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TARGET_MILLIS = 200
ROUNDS = 10
EVENTS_IN_SESSION = 100
NOUNS = ["invoice", "budget", "parser", "release", "meeting", "backup", "roadmap", "ticket"]
SEARCHES = {
    "the newest lines": "",
    "a common word": "invoice",
    "a filter and two words": "tier:deny git push",
    "a word in the oldest line only": "firstlight",
    "a word in no line": "nowhere",
    "two common words, never together": "grep mail",
    "a prefix of 300,000 words, with no match": "per grep",
    "the oldest session's timeline": "session:s_000000",
}
PAGES = [
    "inbox",
    "sessions",
    "sessions/s_000000",
    "log/chart?span=30d",
    "log/chain",
    "health",
    "grants",
]


def made_up_events(count: int) -> Iterator[dict[str, object]]:
    """Spread over 30 days. Each holds a word that few others do."""
    chance = random.Random(1)
    start = datetime.now(UTC) - timedelta(days=30)
    for number in range(count):
        noun = chance.choice(NOUNS) if number else "firstlight"
        rare = chance.randrange(10**7)
        mail = {"to": f"person{rare}@example.com", "subject": f"About the {noun}"}
        action = chance.choice(
            [
                {"command": f"grep -rn {noun} src/module{rare}"},
                {"command": f"git push origin {noun}-{rare}"},
                {"tool": "mail_send", "arguments": mail},
            ]
        )
        moment = start + timedelta(days=30) * number / count
        yield {
            "v": 1,
            "seq": number + 1,
            "timestamp": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "event": "decision",
            "agent": f"agent{number // EVENTS_IN_SESSION % 20}",
            "session": f"s_{number // EVENTS_IN_SESSION:06}",
            "door": "hook",
            "action": action,
            "tier": chance.choices(["allow", "prompt", "deny"], [90, 7, 3])[0],
            "reason": "the policy has a rule for this",
            "rule": f"policy.yaml:{chance.randrange(80)}",
        }


def write_log(state: Path, count: int) -> None:
    state.mkdir(mode=0o700, parents=True)
    before = "0" * 64
    with (state / "audit.jsonl").open("wb") as log:
        for event in made_up_events(count):
            line = json.dumps(event | {"prev": before}, separators=(",", ":")).encode()
            before = hashlib.sha256(line).hexdigest()
            log.write(line + b"\n")
        anchor = {"v": 1, "seq": count, "hash": before, "size": log.tell()}
    (state / "audit.anchor").write_text(json.dumps(anchor))


class Console:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.headers = url, {"Authorization": f"Bearer {token}"}
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, path: str) -> Any:
        with self.opener.open(urllib.request.Request(self.url + path, None, self.headers)) as reply:
            return json.load(reply)

    def report(self, label: str, path: str) -> float:
        """Prints a row, and gives its slowest time."""
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            reply = self.get(path)
            times.append((time.perf_counter() - start) * 1000)
        found = ""
        if path.startswith("log?"):
            found = f"{len(reply['lines'])}{', and more to search' if reply['next'] else ''}"
        print(f"| {label} | {statistics.median(times):.0f} | {max(times):.0f} | {found} |")
        return max(times)


def measure(console: Console) -> float:
    while console.get("log")["indexing"]:
        pass
    print("| Request | Median ms | Slowest ms | Lines |\n|---|---|---|---|")
    searches = {f"search: {name}": f"log?q={urllib.parse.quote(q)}" for name, q in SEARCHES.items()}
    paths = searches | {f"`/api/{page}`": page for page in PAGES}
    return max(console.report(label, path) for label, path in paths.items())


def run(program: Path, state: Path, events: int) -> int:
    command: list[str | Path] = [program, "--state", state, "--policy", "coding"]
    if not state.exists():
        write_log(state, events)
        start = time.perf_counter()
        subprocess.run([*command, "log", "reindex"], check=True, stdout=subprocess.DEVNULL)
        print(f"Indexed {events:,} events in {time.perf_counter() - start:.0f} s.")
    for name in ("audit.jsonl", "clawgate.db"):
        print(f"{name}: {(state / name).stat().st_size / 1e6:.0f} MB")
    ports = [f"--{port}=127.0.0.1:0" for port in ("listen", "admin-listen", "proxy-listen")]
    with subprocess.Popen([*command, "serve", *ports], stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = (re.match(r"Operator:\s+(\S+)", line) for line in server.stdout or [])
            url = next(filter(None, lines))[1]
            slowest = measure(Console(url, (state / "operator.token").read_text().strip()))
        finally:
            server.terminate()
    print(f"Slowest: {slowest:.0f} ms. Target: {TARGET_MILLIS} ms.")
    return int(slowest > TARGET_MILLIS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/clawgate")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--state", type=Path, help="keep the log here, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return run(options.program, options.state or Path(folder) / "state", options.events)


if __name__ == "__main__":
    sys.exit(main())
