"""Times pulse-rules as a whole process, beside the least that the same work could cost.

    .venv/bin/python benchmarks/run.py [check] [sql] [audit] [memory] [choreography] [serve] [packs]

Each command and its baseline run alternately, so that both meet the same load on the machine.
The ratio is the median over those pairs.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from choreographies import SHAPES, documents
from logs import MANIFEST, write_log
from pack_logs import LOGS, write_pack_log
from server import serves_fast_enough
from workloads import write_corpus

ROOT = Path(__file__).parent.parent
COMMAND = str(Path(sys.executable).with_name("pulse-rules"))
START_DUCKDB = [sys.executable, "-c", "import duckdb; duckdb.connect()"]
PARSE_FOLDER = """
import json, os, sys
for entry in os.scandir(sys.argv[1]):
    with open(entry, "rb") as file:
        json.loads(file.read())
"""
SCAN_LOG = """
import duckdb, sys
duckdb.execute("SELECT count(COLUMNS(*)) FROM read_json(?)", [sys.argv[1]]).fetchall()
"""
PARTS = ("check", "sql", "audit", "memory", "choreography", "serve", "packs")
MOST_RESIDENT_MB = 900
MOST_CHOREOGRAPHY_SECONDS = 5


class Comparison(NamedTuple):
    name: str
    command: list[str]
    baseline: list[str]
    limit: float
    runs: int


class Cost(NamedTuple):
    seconds: float
    resident_mb: float


def checks(scratch: Path, size: int) -> Iterator[Comparison]:
    check = [COMMAND, "check"]
    reference = str(ROOT / "manifests" / "graphonomous.continual_learning.json")
    yield Comparison("one sound manifest", [*check, reference], START_DUCKDB, 3, 15)
    broken = str(ROOT / "examples" / "triage.pulse.json")
    yield Comparison("one broken manifest", [*check, broken], START_DUCKDB, 3, 15)

    corpus = str(scratch / "corpus")
    write_corpus(Path(corpus), size)
    parse = [sys.executable, "-c", PARSE_FOLDER, corpus]
    yield Comparison(f"{size:,} manifests", [*check, corpus], parse, 8, 15)
    yield Comparison("the same, as JSON", [*check, corpus, "--format", "json"], parse, 8, 15)


def queries(scratch: Path, size: int) -> Iterator[Comparison]:
    write_corpus(corpus := scratch / "stored", size)
    db = str(scratch / "facts.duckdb")
    seconds = cost([COMMAND, "load", str(corpus), "--db", db]).seconds
    query = [COMMAND, "sql", "select kind, count(*) from phase group by kind", "--db", db]
    name = f"`sql --db`, {size:,} manifests (loaded in {seconds:.0f} s)"
    yield Comparison(name, query, START_DUCKDB, 2, 15)


def audit_of(scratch: Path, size: int, faulty: float = 0) -> list[str]:
    """Writes a log, and gives the command that audits it. The log is its third word."""
    (manifest := scratch / "loop.json").write_text(json.dumps(MANIFEST))
    write_log(log := scratch / "log.jsonl", size, faulty)
    return [COMMAND, "audit", str(log), "--manifests", str(manifest)]


def audits(scratch: Path, size: int) -> Iterator[Comparison]:
    for name, faulty in ((f"{size:,} events", 0), ("the same, 1% of traces faulty", 0.01)):
        command = audit_of(scratch, size, faulty)
        yield Comparison(name, command, [sys.executable, "-c", SCAN_LOG, command[2]], 6, 11)


def cost(command: list[str], **environment: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if (code := os.waitstatus_to_exitcode(status)) not in (0, 1):
        sys.exit(f"{command} ended with status {code}")
    resident = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, resident / 1e6)


def is_fast_enough(comparison: Comparison) -> bool:
    name, command, baseline, limit, runs = comparison
    _warm_up, *pairs = ((cost(command).seconds, cost(baseline).seconds) for _ in range(runs + 1))
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    ratio = statistics.median(first / second for first, second in pairs)
    print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ratio:.1f}× | {limit}× |", flush=True)
    return ratio <= limit


def fits_in_memory(scratch: Path, size: int) -> bool:
    command = [*audit_of(scratch, size, faulty=0.01), "--memory-limit", "512MB"]
    (spill := scratch / "spill").mkdir()
    seconds, resident = cost(command, TMPDIR=str(spill))
    left = len(list(spill.iterdir()))
    print(
        f"\n{size:,} events ({os.path.getsize(command[2]) / 1e9:.2f} GB) in 512MB: "
        f"{seconds:.0f} s, {resident:.0f} MB resident (limit {MOST_RESIDENT_MB}), {left} files left"
    )
    return resident < MOST_RESIDENT_MB and not left


def decides_in_time(scratch: Path, steps: int, guards: int) -> Iterator[bool]:
    for shape in SHAPES:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for number, document in enumerate(documents(list(shape(steps, guards)))):
            (folder / f"{number}.json").write_text(json.dumps(document))
        command = [COMMAND, "check", str(folder), "--format", "json"]
        report = json.loads(subprocess.run(command, capture_output=True).stdout)
        seconds = statistics.median(cost(command).seconds for _ in range(3))
        name, verdict = shape.__name__.replace("_", " "), report["subjects"][0]["tests"]["T20"]
        print(f"| {name} | {steps:,} | {guards} | {verdict} | {seconds:.1f} s |", flush=True)
        yield seconds <= MOST_CHOREOGRAPHY_SECONDS


def grows_gently(scratch: Path, small: int, large: int) -> Iterator[bool]:
    """Start-up would flatter the ratio, so the time of a log of 100 lines is taken off each."""
    limit = large * math.log(large) / (small * math.log(small))
    print(f"\n| Pack | Log | 100 lines | {small:,} | {large:,} | Growth | n log n |")
    print("|---|---|---|---|---|---|---|")
    for pack, shape in ((pack, shape) for pack, shapes in LOGS.items() for shape in shapes):
        commands = []
        for length in (100, small, large):
            write_pack_log(log := scratch / f"{length}.jsonl", shape, length)
            commands.append([COMMAND, "check", "--pack", pack, str(log)])
        rounds = [[cost(command).seconds for command in commands] for _ in range(5)]
        start, few, many = map(statistics.median, zip(*rounds, strict=True))
        growth, name = (many - start) / (few - start), shape.__name__.replace("_", " ")
        times = f"{start:.1f} s | {few:.1f} s | {many:.1f} s"
        print(f"| {pack} | {name} | {times} | {growth:.1f}× | {limit:.1f}× |", flush=True)
        yield growth <= limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--manifests", type=int, default=10_000, help="the size of the corpus")
    parser.add_argument("--events", type=int, default=1_000_000, help="the size of the log")
    options = parser.parse_args()
    if not (parts := set(options.parts or PARTS)) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")

    # An installed package has its bytecode; a warm-up run makes any that is missing.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if parts & {"check", "sql", "audit"}:
        print("| Workload | pulse-rules | Baseline | Ratio | Limit |\n|---|---|---|---|---|")
    met: list[bool] = []
    with tempfile.TemporaryDirectory() as scratch:
        if "check" in parts:
            met += map(is_fast_enough, checks(Path(scratch), options.manifests))
        if "sql" in parts:
            met += map(is_fast_enough, queries(Path(scratch), options.manifests))
        if "audit" in parts:
            met += map(is_fast_enough, audits(Path(scratch), options.events))
        if "memory" in parts:
            met.append(fits_in_memory(Path(scratch), 5 * options.events))
        if "choreography" in parts:
            print("\n| Shape | Steps | Guards | T20 | Time |\n|---|---|---|---|---|")
            for guards in (10, 20):
                met += decides_in_time(Path(scratch), 200, guards)
        if "serve" in parts:
            met += serves_fast_enough(COMMAND, Path(scratch))
        if "packs" in parts:
            met += grows_gently(Path(scratch), 20_000, 200_000)
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
