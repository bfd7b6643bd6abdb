"""Runs every speed benchmark, and writes docs/speed.md with its plot."""

import ast
import json
import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from comparison import ROOT
from matplotlib import rcParams
from matplotlib.figure import Figure

AGAINST_PEERS = {
    "hook": "The hook",
    "shell": "The shell classifier",
    "model": "The model door",
    "mcp": "The MCP door",
    "egress": "The proxy and the sandbox",
}
ALONE = {"gate": "The gate", "console": "The console"}
OPENING = """# Speed

`make bench` measures all of this in one run and writes this page. It installs the peers from their
registries, at the versions in [`deps`](../deps). All traffic stays on loopback.

Taken on {hardware}.

![How many times as fast as each peer](images/speed.svg)
"""


def hardware() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    name = processor[0] if processor else platform.machine()
    return f"{os.cpu_count()} cores of {name}, with {memory:.0f} GiB, under {system}"


def method_of(name: str) -> str:
    """The comment at the top of the benchmark's source."""
    if (script := ROOT / f"bench/{name}_speed.py").exists():
        return re.sub(r"\n+", "\n", ast.get_docstring(ast.parse(script.read_text())) or "")
    return (ROOT / f"bench/{name}.cpp").read_text().partition("\n#include")[0].replace("// ", "")


def section(name: str, title: str, arguments: str = "") -> str:
    print(f"Running bench-{name}", flush=True)
    command = ["make", "--silent", "--assume-old=build", f"bench-{name}", f"ARGS={arguments}"]
    output = subprocess.check_output(command, cwd=ROOT, text=True)
    print(output, flush=True)
    rows = [line for line in output.splitlines() if line.startswith(("|", "Skipped"))]
    return f"\n## {title}\n\n{method_of(name)} `make bench-{name}`\n\n" + "\n".join(rows) + "\n"


def plot(ratios: list[dict[str, Any]], file: Path) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "clawgate"})
    figure = Figure(figsize=(8, 1.2 + 0.32 * len(ratios)), layout="tight")
    axes = figure.subplots()
    names, times, targets = ([row[key] for row in ratios] for key in ("name", "times", "target"))
    colours = ["#2a7f62" if row["times"] >= row["target"] else "#c4622d" for row in ratios]
    bars = axes.barh(names, times, color=colours)
    axes.bar_label(bars, [f"{ratio:.3g}x" for ratio in times], label_type="edge", padding=4)
    axes.plot(targets, names, "k|", markersize=14, label="target")
    axes.set(xscale="log", xlim=(0.1, 3 * max(times)), xlabel="Times as fast as the peer")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main() -> None:
    page = OPENING.format(hardware=hardware())
    ratios: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, title in AGAINST_PEERS.items():
            file = Path(folder, name)
            page += section(name, title, f"--json {file}")
            ratios += json.loads(file.read_text()) if file.exists() else []
    page += "".join(section(name, title) for name, title in ALONE.items())
    plot(ratios, ROOT / "docs/images/speed.svg")
    (ROOT / "docs/speed.md").write_text(page)
    print("Wrote docs/speed.md")


if __name__ == "__main__":
    main()
