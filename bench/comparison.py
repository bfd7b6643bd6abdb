"""The options and the table that every comparison with a peer shares."""

import argparse
import json
import os
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str((ROOT / os.environ.get("CLAWGATE_PROGRAM", "build/clawgate")).resolve())


class Table:
    """Prints the results as Markdown, and writes the ratios for the plot."""

    def __init__(self) -> None:
        self.rows = [
            "| Measure | Clawgate | Peer | Times as fast | Target |",
            "|---|---|---|---|---|",
        ]
        self.ratios: list[dict[str, Any]] = []

    def add(self, *cells: str) -> None:
        self.rows.append(f"| {' | '.join(cells)} |")

    def compare(self, name: str, cells: list[str], times: float, target: float) -> None:
        self.add(*cells, f"{times:.2f}x" if times < 10 else f"{times:.0f}x", f"{target:g}x")
        self.ratios.append({"name": name, "times": round(times, 3), "target": target})

    def publish(self, json_file: Path | None) -> None:
        print("\n".join(self.rows))
        if json_file:
            json_file.write_text(json.dumps(self.ratios))


def bench_options(description: str | None, rounds: int = 3) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=rounds, help="the median counts")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the ratios there too")
    return parser.parse_args()
