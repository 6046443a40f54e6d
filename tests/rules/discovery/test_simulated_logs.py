"""Discovers random sound loops again from simulated runs, which have no times.

Set DISCOVERED_LOOPS to try more of them.
"""

import json
import os
import random
from collections import Counter, namedtuple
from itertools import count, islice, takewhile

import pytest

import pulse_rules

from ..loop.generator import TOKENS, random_loop
from ..loop.simulator import Graph, failed_tests, random_runs

pytestmark = pytest.mark.slow

SIZE, RUNS = int(os.environ.get("DISCOVERED_LOOPS", "60")), 300

Sample = namedtuple("Sample", "graph runs edges_run tokens")


def with_own_tokens(value, number):
    """Tokens of one name would pass from loop to loop."""
    return json.loads(json.dumps(value).replace("sim.v1.", f"sim{number}.v1."))


@pytest.fixture(scope="module")
def samples():
    rng, found = random.Random(21), {}
    for number in takewhile(lambda _: len(found) < SIZE, count()):
        manifest = random_loop(rng, f"random.n{number}")
        if not failed_tests(manifest) and (runs := list(islice(random_runs(manifest, rng), RUNS))):
            found[manifest["loop_id"]] = Sample(
                Graph(manifest),
                with_own_tokens([events for events, _ in runs], number),
                set().union(*(edges for _, edges in runs)),
                with_own_tokens(TOKENS["tokens"], number),
            )
    return found


def write_log(path, runs_by_loop):
    with path.open("w") as file:
        for loop_id, runs in runs_by_loop.items():
            for number, run in enumerate(runs):
                identity = {"loop_id": loop_id, "trace_id": f"{loop_id}/{number}"}
                file.writelines(json.dumps(event | identity) + "\n" for event in run)
    return path


def registry(samples):
    return {"tokens": {k: v for each in samples.values() for k, v in each.tokens.items()}}


def edges_of(manifest):
    return {(phase["id"], each) for phase in manifest["phases"] for each in phase["successors"]}


def test_every_run_conforms_and_most_loops_get_their_own_edges(samples, tmp_path):
    log = write_log(tmp_path / "log.jsonl", {name: each.runs for name, each in samples.items()})
    tokens = registry(samples)
    manifests = pulse_rules.discover(log, tokens=tokens).manifests
    report = pulse_rules.audit(log, manifests, tokens=tokens, max_findings=3)
    assert report.traces.conforming == SIZE * RUNS, report.deviations
    checked = pulse_rules.check(manifests, tokens=tokens, max_findings=1).subjects
    assert {(each.tests["T01"], each.tests["T13"]) for each in checked} == {("pass", "pass")}

    tried, exact = Counter(), Counter()
    for manifest in manifests:
        graph, _, edges_run, _ = samples[manifest["loop_id"]]
        # One run never takes a restart. With no times, a phase that repeats follows itself.
        repeats = {(name, name) for name, phase in graph.phases.items() if phase.repeats}
        if edges_run == set(graph.edges):
            tried[has_fork := bool(graph.forks)] += 1
            exact[has_fork] += edges_of(manifest) | repeats == edges_run | repeats
    print(f"no fork: {exact[False]} of {tried[False]}; forks: {exact[True]} of {tried[True]}")
    print(f"{sum('fail' not in each.tests.values() for each in checked)} of {SIZE} pass check")
    assert exact[False] >= 0.95 * tried[False] > 0
    assert exact[True] >= 0.8 * tried[True] > 0


def corrupted(run, rng):
    """With one event dropped, doubled or put elsewhere, or two swapped."""
    run, at = list(run), rng.randrange(len(run))
    match rng.choice(["drop", "swap", "insert"] if len(run) > 1 else ["insert"]):
        case "drop":
            del run[at]
        case "swap":
            at = min(at, len(run) - 2)
            run[at : at + 2] = run[at + 1], run[at]
        case "insert":
            run.insert(rng.randint(0, len(run)), run[at])
    return run


def deviating(log, manifests, tokens):
    found = set()
    pulse_rules.audit(
        log,
        manifests,
        tokens=tokens,
        max_findings=1,
        emit_violations=lambda event: found.add(event["data"]["trace_id"]),
    )
    return found


def test_noise_leaves_out_what_is_corrupt(samples, tmp_path):
    """A change that the original loop allows, as to swap two branches, corrupts nothing."""
    rng, tokens = random.Random(5), registry(samples)
    bare = {
        name: [[{key: e[key] for key in ("phase_id", "status")} for e in run] for run in each.runs]
        for name, each in samples.items()
    }
    changed = {name: [corrupted(run, rng) for run in runs] for name, runs in bare.items()}
    originals = [each.graph.manifest for each in samples.values()]
    wrong = deviating(write_log(tmp_path / "changed.jsonl", changed), originals, TOKENS)
    corrupt = set()
    for name, runs in bare.items():
        numbers = [number for number in range(RUNS) if f"{name}/{number}" in wrong]
        for number in numbers[: RUNS // 20]:
            runs[number] = changed[name][number]
            corrupt.add(f"{name}/{number}")

    log = write_log(tmp_path / "log.jsonl", bare)
    discovery = pulse_rules.discover(log, noise=0.05)
    flagged = deviating(log, discovery.manifests, tokens)
    caught, mistaken, others = (
        len(flagged & corrupt),
        len(flagged - corrupt),
        SIZE * RUNS - len(corrupt),
    )
    print(f"flagged {caught} of {len(corrupt)} corrupt traces, and {mistaken} of {others} others")
    assert len(corrupt) == SIZE * RUNS // 20
    assert caught >= 0.9 * len(corrupt)
    assert mistaken <= 0.02 * others
    assert len(flagged) <= discovery.traces_left_out
