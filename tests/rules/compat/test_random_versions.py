"""Subtyping is a preorder, `session` means what it says, and the engines agree."""

import copy
import random
from collections import Counter
from itertools import permutations

import pytest

from ...builders import AFFINE, LINEAR, phase, send
from ..loop.naive import NaiveLoop
from ..loop.test_random_loops import KINDS, random_loop
from .case import FACETS, compare_all, is_of_a_facet

pytestmark = pytest.mark.slow

CONDITIONS = ["", "kappa > 0", "kappa > 1", "kappa == 0", "kappa < 2", "it rains"]
LISTS = {
    ("inputs", "tokens"): [LINEAR, AFFINE],
    ("inputs", "substrates"): ["memory"],
    ("outputs", "tokens"): [LINEAR, AFFINE],
    ("effects", "may_emit"): [LINEAR, AFFINE],
    ("effects", "calls"): ["memory.x"],
    ("effects", "mutates"): ["memory.x"],
    ("effects", "external"): ["a?", "a*", "ab", "*"],
}


def toggle(items, item):
    items.remove(item) if item in items else items.append(item)


def change_graph(rng, manifest):
    phases = manifest["phases"]
    one, other = rng.choice(phases), rng.choice(phases)
    match rng.randrange(4):
        case 0:
            toggle(one["successors"], other["id"])
        case 1:
            phases.append(phase(f"n{len(phases)}:{rng.choice(KINDS)} > {other['id']}"))
            one["successors"].append(phases[-1]["id"])
        case _:
            added = phase(f"n{len(phases)}:learn > {' '.join(one['successors'])}")
            one["successors"] = [added["id"]]
            phases.append(added)


def change_anything(rng, manifest):
    one = rng.choice(manifest["phases"])
    match rng.randrange(8):
        case 0:
            change_graph(rng, manifest)
        case 1 | 2:
            (part, field), options = rng.choice(list(LISTS.items()))
            toggle(one.setdefault(part, {}).setdefault(field, []), rng.choice(options))
        case 3:
            field, options = rng.choice(
                [("latency_ms_max", [1, 50_000]), ("requires_kappa", CONDITIONS)]
            )
            one.setdefault("refinements", {})[field] = rng.choice(options)
        case 4 | 5:
            connection = rng.choice(manifest["connections"])
            field, options = rng.choice(
                [
                    ("emit_condition", CONDITIONS),
                    ("emit_phase", [one["id"]]),
                    ("delivery", ["at_most_once", "at_least_once", "exactly_once"]),
                ]
            )
            connection[field] = rng.choice(options)
        case 6:
            manifest["invariants"]["phase_atomicity"] = rng.random() < 0.5
        case 7:
            interval = rng.choice(["1m", "1h", "60m", "daily"])
            manifest["cadence"] = {"type": "periodic", "params": {"interval": interval}}


def versions(rng, count, change, **options):
    """Each is one or two changes away from the one before."""
    first = random_loop(rng, "random.first", **options)
    for each in first["phases"]:
        each.setdefault("successors", [])
    first["cadence"] = {"type": "periodic", "params": {"interval": "1h"}}
    first["connections"] = [
        send(rng.choice("ab"), AFFINE, when=rng.choice(CONDITIONS), name=name) for name in "xy"
    ]
    found = [first]
    while len(found) < count:
        found.append(copy.deepcopy(found[-1]))
        for _ in range(rng.choice([1, 1, 2])):
            change(rng, found[-1])
    return found


def subjects(pairs, **options):
    return compare_all(pairs, **options).subjects


def test_each_loop_replaces_itself():
    rng = random.Random(1)
    loops = [versions(rng, 4, change_anything, rich=True)[-1] for _ in range(150)]
    # A new description keeps the two from being seen as equal outright.
    found = subjects([(each, each | {"description": "Again."}) for each in loops])
    assert {(subject.verdict, subject.bump) for subject in found} == {("safe", "patch")}


def test_safe_steps_make_a_safe_leap():
    rng = random.Random(2)
    families = [versions(rng, 3, change_anything, rich=True) for _ in range(150)]
    steps = [(number, *step) for number in range(150) for step in permutations(range(3), 2)]
    found = subjects([(families[n][old], families[n][new]) for n, old, new in steps])
    safe = {step for step, subject in zip(steps, found, strict=True) if subject.verdict == "safe"}
    chains = [
        (n, a, c)
        for n in range(150)
        for a, b, c in permutations(range(3))
        if {(n, a, b), (n, b, c)} <= safe
    ]
    assert [families[chain[0]] for chain in chains if chain not in safe] == []
    assert len(chains) > 60
    failing = {facet for each in found for facet in FACETS if each.tests[facet] == "fail"}
    assert failing == set(FACETS)


def runs_of(manifest, longest):
    graph = NaiveLoop(manifest)
    forward = graph.edges - graph.restarts
    paths = [(entry,) for entry in graph.entries]
    for path in paths:
        if len(path) < longest:
            paths += [(*path, after) for before, after in forward if before == path[-1]]
    return graph, {path for path in paths if path[-1] in graph.finals}


def test_session_agrees_with_enumerated_runs():
    rng = random.Random(3)
    pairs = [versions(rng, 3, change_graph)[::2][:: rng.choice([1, 1, -1])] for _ in range(300)]
    pairs = [[side | {"loop_id": f"r.n{n}"} for side in pair] for n, pair in enumerate(pairs)]
    report, outcomes = compare_all(pairs), Counter()
    for (old, new), subject in zip(pairs, report.subjects, strict=True):
        (before, old_runs), (after, new_runs) = runs_of(old, 9), runs_of(new, 9)
        visible = {run: tuple(p for p in run if p in before.order) for run in new_runs}
        strays = {run for run, seen in visible.items() if seen and seen not in old_runs}
        holds = not strays and before.reachable <= after.reachable and (new_runs or not old_runs)
        found = [
            finding
            for finding in report.findings
            if finding.subject == subject.id
            and finding.test == "session"
            and is_of_a_facet(finding)
        ]
        assert bool(found) != bool(holds), (old, new)
        outcomes[bool(found)] += 1
        shown = [tuple(each.witness["run"]) for each in found if each.rule.endswith("-added")]
        assert {run for run in shown if len(run) <= 9} <= strays
        assert min(map(len, shown), default=0) == min(map(len, strays), default=0)
    assert min(outcomes.values()) > 60


def test_the_engines_give_the_same_report():
    rng = random.Random(4)
    pairs = [versions(rng, 4, change_anything, rich=True)[::3] for _ in range(40)]
    on_duckdb = compare_all(pairs, explain=True)
    assert on_duckdb == compare_all(pairs, "pydatalog", explain=True)
    assert len(on_duckdb.counts) > 8
