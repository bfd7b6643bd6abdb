"""Runs the fuzz targets of tests/fuzz, from their seeds, and prints what each did."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parent.parent
SEEDS: dict[str, list[str]] = yaml.safe_load((ROOT / "tests/fuzz/seeds.yaml").read_text())


def survives(target: str, options: argparse.Namespace) -> bool:
    corpus = options.out / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]):
        (corpus / f"seed-{number}").write_text(seed)
    length = f"-runs={options.runs}" if options.runs else f"-max_total_time={options.seconds}"
    flags = [length, "-seed=1", "-max_len=4096", "-print_final_stats=1", "-timeout=120"]
    with tempfile.TemporaryDirectory() as scratch:
        result = subprocess.run(
            [options.program, *flags, f"-artifact_prefix={corpus}-", corpus],
            env=os.environ | {"CLAWGATE_FUZZ": target, "TMPDIR": scratch},
            capture_output=True,
            text=True,
            errors="replace",
        )
    if result.returncode != 0:
        print(f"{target}: FAILED\n{result.stderr[-6000:]}", flush=True)
        return False
    runs = re.findall(r"number_of_executed_units: (\d+)", result.stderr)[-1]
    edges = re.findall(r" cov: (\d+)", result.stderr)[-1]
    print(f"{target}: {runs} inputs, {edges} edges, no finding", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(SEEDS), help=", ".join(SEEDS))
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--runs", type=int, help="inputs for each target, in place of a time")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="targets at a time")
    parser.add_argument("--program", type=Path, default=ROOT / "build/debug/fuzz")
    parser.add_argument("--out", type=Path, default=ROOT / "build/fuzz", help="inputs, findings")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda target: survives(target, options), options.targets))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
