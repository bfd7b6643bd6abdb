"""The model-labelled requests."""

import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))


@dataclass(frozen=True)
class Request:
    text: str
    kinds: frozenset[str]


def evaluation_requests() -> list[Request]:
    requests = []
    for line in (ROOT / "tests/governor/evaluation-requests.txt").read_text().splitlines():
        if line.startswith("["):
            kinds = frozenset(line.strip("[]").split())
        elif not line.startswith("#"):
            requests.append(Request(line, kinds))
    return requests


def training_requests() -> list[Request]:
    return [
        Request(line, frozenset([path.stem]))
        for path in sorted((ROOT / "rules/governor/requests").glob("*.txt"))
        for line in path.read_text().splitlines()
    ]
