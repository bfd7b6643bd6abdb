#!/usr/bin/env python3
"""Measures the task classifier, on the frozen requests and on real first messages."""

import json
import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from labelled_requests import ROOT, evaluation_requests
from support.gateway import Gateway

LEAST_RIGHT, MOST_UNKNOWN = 0.9, 0.15
# Every tool is allowed, so that only the scope can refuse one.
OPEN_POLICY = {"default": "allow", "tools": {"exec": "allow"}, "governor": {"enabled": True}}
ARGUMENTS = {"command": "ls", "file_path": "a.txt", "url": "https://example.com/"}


def scope(gateway: Gateway, text: str) -> Any:
    return json.loads(gateway.run("scope", "--json", "--", text).stdout)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


def measure_frozen(gateway: Gateway) -> bool:
    answers = [(request.kinds, scope(gateway, request.text)) for request in evaluation_requests()]
    typed = [(kinds, answer) for kinds, answer in answers if answer["task_type"] != "unknown"]
    right = sum(answer["task_type"] in kinds for kinds, answer in typed)
    exact = sum(set(answer["task_types"]) == kinds for kinds, answer in typed)
    unknown = len(answers) - len(typed)
    of_a_kind = [answer["task_type"] for kinds, answer in answers if "unknown" not in kinds]
    print("Frozen requests")
    print("  typed, and the main type is right:", share(right, len(typed)))
    print("  typed, and the set of types is exact:", share(exact, len(typed)))
    print("  unknown:", share(unknown, len(answers)))
    print(
        "  unknown, of those that have a type:", share(of_a_kind.count("unknown"), len(of_a_kind))
    )
    for low, high in ((0.7, 0.9), (0.9, 0.99), (0.99, 1.01)):
        band = [a["task_type"] in kinds for kinds, a in typed if low <= a["confidence"] < high]
        print(f"  right at confidence {low} to {min(high, 1)}:", share(sum(band), len(band)))
    return right >= LEAST_RIGHT * len(typed) and unknown <= MOST_UNKNOWN * len(answers)


def refused_tools(gateway: Gateway, text: str, tools: list[str]) -> set[str]:
    calls = "".join(json.dumps({"tool": tool, "arguments": ARGUMENTS}) + "\n" for tool in tools)
    lines = gateway.run("check", "--jsonl", f"--task={text}", input=calls).stdout.splitlines()
    decisions = zip(tools, map(json.loads, lines), strict=True)
    return {tool for tool, decision in decisions if decision.get("code") == "out_of_scope"}


def measure_real(gateway: Gateway) -> None:
    path = ROOT / os.environ.get("CLAWGATE_DATA", "../shared/data") / "user-requests.jsonl"
    if not path.exists():
        print(f"Real first messages: skipped, since {path} is absent; set CLAWGATE_DATA")
        return
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    rows = [row for row in rows if row["kind"] == "real-first-message"]
    types = Counter(scope(gateway, row["request"])["task_type"] for row in rows)
    refused = [refused_tools(gateway, row["request"], row["tools"]) for row in rows]
    print("Real first messages")
    print("  unknown:", share(types["unknown"], len(rows)), dict(types))
    print("  the scope kept every tool used:", share(refused.count(set()), len(rows)))
    kept = sum(tools <= {"Task"} for tools in refused)
    print("  the same, but for subagents, which are on the `never` list:", share(kept, len(rows)))
    print("  refused:", dict(Counter(tool for tools in refused for tool in tools)))


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        gateway = Gateway(Path(folder))
        gateway.write_policy(OPEN_POLICY)
        meets_targets = measure_frozen(gateway)
        measure_real(gateway)
    return 0 if meets_targets else 1


if __name__ == "__main__":
    raise SystemExit(main())
