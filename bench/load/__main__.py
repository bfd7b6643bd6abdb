"""Measures the gateway under a crowd of clients, with a full store, and over time."""

import argparse
from collections.abc import Callable

from load.crowd import crowd
from load.rows import costs
from load.soak import soak

parser = argparse.ArgumentParser(prog="load", description=__doc__)
parser.add_argument("parts", nargs="*", default=["crowd", "rows", "soak"])
parser.add_argument("--streams", type=int, default=2000)
parser.add_argument("--approvals", type=int, default=500)
parser.add_argument("--rows", type=int, default=1_000_000)
parser.add_argument("--seconds", type=int, default=600, help="the soak's length")
options = parser.parse_args()
parts: dict[str, Callable[[], str]] = {
    "crowd": lambda: crowd(options.streams, options.approvals),
    "rows": lambda: costs(options.rows),
    "soak": lambda: soak(options.seconds),
}
print("| Load | Measured | Target |\n|---|---|---|")
for part in options.parts:
    print(parts[part](), flush=True)
