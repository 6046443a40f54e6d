"""Times `pulse-rules check` as a whole process, beside the least that the same work could cost.

    .venv/bin/python benchmarks/run.py

Each command and its baseline run alternately, so that both meet the same load on the machine.
The ratio is the median over those pairs.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workloads import write_corpus

ROOT = Path(__file__).parent.parent
CHECK = [str(Path(sys.executable).with_name("pulse-rules")), "check"]
START_DUCKDB = [sys.executable, "-c", "import duckdb; duckdb.connect()"]
PARSE_FOLDER = """
import json, os, sys
for entry in os.scandir(sys.argv[1]):
    with open(entry, "rb") as file:
        json.loads(file.read())
"""


class Comparison(NamedTuple):
    name: str
    command: list[str]
    baseline: list[str]
    limit: float
    runs: int


def comparisons(scratch: Path, size: int) -> Iterator[Comparison]:
    reference = str(ROOT / "manifests" / "graphonomous.continual_learning.json")
    yield Comparison("one sound manifest", [*CHECK, reference], START_DUCKDB, 3, 15)
    broken = str(ROOT / "examples" / "triage.pulse.json")
    yield Comparison("one broken manifest", [*CHECK, broken], START_DUCKDB, 3, 15)

    corpus = str(scratch / "corpus")
    write_corpus(Path(corpus), size)
    parse = [sys.executable, "-c", PARSE_FOLDER, corpus]
    yield Comparison(f"{size:,} manifests", [*CHECK, corpus], parse, 8, 15)
    yield Comparison("the same, as JSON", [*CHECK, corpus, "--format", "json"], parse, 8, 15)


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    if result.returncode > 1:
        sys.exit(f"{command} ended with status {result.returncode}")
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifests", type=int, default=10_000, help="the size of the corpus")
    size = parser.parse_args().manifests

    # An installed package has its bytecode; a warm-up run makes any that is missing.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Workload | pulse-rules | Baseline | Ratio | Limit |\n|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name, command, baseline, limit, runs in comparisons(Path(scratch), size):
            _warm_up, *pairs = ((seconds(command), seconds(baseline)) for _ in range(runs + 1))
            ours, theirs = map(statistics.median, zip(*pairs, strict=True))
            ratio = statistics.median(first / second for first, second in pairs)
            missed |= ratio > limit
            print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ratio:.1f}× | {limit}× |")
    return missed


if __name__ == "__main__":
    sys.exit(main())
