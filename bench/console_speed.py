#!/usr/bin/env python3
"""The console's pages and searches over a log of a million made-up events, five times each."""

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
from pathlib import Path
from typing import Any

from comparison import PROGRAM

TARGET_MILLIS = 200
ROUNDS = 5
EVENTS_IN_SESSION = 100
NOUNS = ["invoice", "budget", "parser", "release", "meeting", "backup", "roadmap", "ticket"]
ACTIONS = [
    '{"command":"grep -rn %(noun)s src/module%(rare)d"}',
    '{"command":"git push origin %(noun)s-%(rare)d"}',
    '{"tool":"mail_send","arguments":{"to":"person%(rare)d@example.com","subject":"The %(noun)s"}}',
]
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


def made_up_events(count: int) -> Iterator[str]:
    """Spread over 30 days, as JSON with no closing brace. Each holds a word that few others do."""
    chance = random.Random(1)
    start = time.time() - 30 * 86400
    tiers = chance.choices(["allow", "prompt", "deny"], [90, 7, 3], k=count)
    for number, tier in enumerate(tiers):
        bits = chance.getrandbits(48)
        noun = NOUNS[bits % len(NOUNS)] if number else "firstlight"
        action = ACTIONS[bits % len(ACTIONS)] % {"noun": noun, "rare": (bits >> 8) % 10**7}
        moment = time.strftime("%FT%T", time.gmtime(start + 30 * 86400 * number / count))
        session = number // EVENTS_IN_SESSION
        yield (
            f'{{"v":1,"seq":{number + 1},"timestamp":"{moment}.000Z","event":"decision",'
            f'"agent":"agent{session % 20}","session":"s_{session:06}","door":"hook",'
            f'"action":{action},"tier":"{tier}","reason":"the policy has a rule for this",'
            f'"rule":"policy.yaml:{(bits >> 40) % 80}"'
        )


def write_log(state: Path, count: int) -> None:
    state.mkdir(mode=0o700, parents=True)
    before = "0" * 64
    with (state / "audit.jsonl").open("wb") as log:
        for event in made_up_events(count):
            line = f'{event},"prev":"{before}"}}'.encode()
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


def run(state: Path, events: int, store: str) -> int:
    policy = state.with_suffix(".yaml")
    policy.write_text(json.dumps({"extends": "coding", "store": store}))
    command: list[str | Path] = [PROGRAM, "--state", state, "--policy", policy]
    if not state.exists():
        write_log(state, events)
        start = time.perf_counter()
        subprocess.run([*command, "log", "reindex"], check=True, stdout=subprocess.DEVNULL)
        print(f"Indexed {events:,} events in {time.perf_counter() - start:.0f} s.\n")
    ports = [f"--{port}=127.0.0.1:0" for port in ("listen", "admin-listen", "proxy-listen")]
    with subprocess.Popen([*command, "serve", *ports], stdout=subprocess.PIPE, text=True) as server:
        try:
            lines = (re.match(r"Operator:\s+(\S+)", line) for line in server.stdout or [])
            url = next(filter(None, lines))[1]
            slowest = measure(Console(url, (state / "operator.token").read_text().strip()))
        finally:
            server.terminate()
    print(f"\nSlowest: {slowest:.0f} ms. Target: {TARGET_MILLIS} ms.")
    return int(slowest > TARGET_MILLIS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--store", default="sqlite", help="or the URL of an empty PostgreSQL database"
    )
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--state", type=Path, help="keep the log here, and use it again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        return run(options.state or Path(folder) / "state", options.events, options.store)


if __name__ == "__main__":
    sys.exit(main())
