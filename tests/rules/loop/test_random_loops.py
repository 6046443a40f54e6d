"""Holds DuckDB, pyDatalog and the naive search to the same answers."""

import random
from collections import Counter
from itertools import product

import pytest

import pulse_rules

from ...builders import AFFINE, LINEAR, loop, matches, phase, send
from .naive import NaiveLoop

pytestmark = pytest.mark.slow

KINDS = ["act", "act", "act", "route", "route", "learn", "retrieve", "consolidate"]
SOURCES = ["external", "loop:a.b", f"signal:{LINEAR}", f"signal:{AFFINE}", "substrate:memory"]


def random_loop(rng, name, *, rich=False):
    """`rich` adds what the naive search does not know: forks, predicates and latencies."""
    ids = list("abcde"[: rng.randint(2, 5)])
    explicit = rng.random() < 0.8

    def some(options, chance):
        return [option for option in options if rng.random() < chance]

    phases, connections = [], []
    for index, id_ in enumerate(ids):
        targets = some(ids[index + 1 :], 0.5) + some(ids[: index + 1], 0.15)
        fields = {
            key: " ".join(some([LINEAR, AFFINE], chance))
            for key, chance in (("takes", 0.3), ("emits", 0.2), ("may_emit", 0.08))
        }
        if sources := some([*SOURCES, f"phase:{rng.choice(ids)}"], 0.05):
            fields["source"] = "|".join(sources)
        spec = f"{id_}:{rng.choice(KINDS)}"
        if explicit and rng.random() < 0.9:
            spec += " > " + " ".join(targets)
        elif rng.random() < 0.5:
            fields["out"] = "|".join(f"phase:{target}" for target in targets) or "external"
        if rich:
            fields |= {"parallel": rng.random() < 0.6, "latency": rng.randrange(0, 50_000)}
            fields["kappa"] = rng.choice(["", "", "> 0", "== 0", "< 3", "in [1, 5]", "huge"])
        phases.append(phase(spec, **fields))
        for token in some(f"{fields['emits']} {fields['may_emit']}".split() * 2, 0.15):
            target = rng.choice([{}, {}, {"to": name}, {"to": name, "to_phase": rng.choice(ids)}])
            when = rng.choice([None, "kappa > 1", "kappa < 2"]) if rich else None
            connections.append(send(id_, token, when=when, name=f"c{len(connections)}", **target))
    closure = f"{rng.choice(ids[1:])} {rng.choice(['a', 'a', 'a', 'b'])}"
    return loop(*phases, name=name, closure=closure, connections=connections)


def corpus(seed, size, **options):
    rng = random.Random(seed)
    return [random_loop(rng, f"random.n{number}", **options) for number in range(size)]


@pytest.mark.parametrize(("engine", "size"), [("duckdb", 600), ("pydatalog", 80)])
def test_the_rules_agree_with_a_naive_search(engine, size):
    manifests = corpus(1, size)
    report = pulse_rules.check(manifests, engine=engine, max_findings=0)
    unreached = {(f.subject, f.witness["phase"]) for f in report.findings if f.test == "T14"}
    stuck = {f.subject for f in report.findings if f.rule == "stuck-cycle"}
    for manifest, subject in zip(manifests, report.subjects, strict=True):
        naive = NaiveLoop(manifest)
        assert {p for p in naive.order if (subject.id, p) not in unreached} == naive.reachable
        assert (subject.id in stuck) == bool(naive.stuck()), manifest
    assert {"unreachable-phase", "stuck-cycle"} <= report.counts.keys()


def test_the_session_type_is_exactly_the_set_of_runs():
    manifests = corpus(2, 120)
    outcomes = Counter()
    for manifest, subject in zip(manifests, pulse_rules.check(manifests).subjects, strict=True):
        naive = NaiveLoop(manifest)
        forward = naive.edges - naive.restarts
        assert (subject.session_type is None) == (not naive.reachable & naive.finals)
        for run in (run for length in range(5) for run in product(naive.order, repeat=length)):
            is_run = bool(run) and run[0] in naive.entries and run[-1] in naive.finals
            is_run &= all(run[i : i + 2] in forward for i in range(len(run) - 1))
            assert matches(subject.session_type or "none", run) == is_run, (run, manifest)
            outcomes[is_run] += 1
    assert outcomes[True] > 300


def test_the_engines_give_the_same_report_with_forks_and_predicates():
    manifests = corpus(3, 80, rich=True)
    on_duckdb, on_pydatalog = (
        pulse_rules.check(manifests, engine=engine, max_findings=0, explain=True)
        for engine in ("duckdb", "pydatalog")
    )
    assert on_duckdb == on_pydatalog
    assert {"contradictory-kappa", "kappa-not-covered"} <= on_duckdb.counts.keys()
    assert any(subject.automaton.forks for subject in on_duckdb.subjects)


def test_explaining_changes_no_finding():
    manifests = corpus(4, 100, rich=True)
    plain, explained = (pulse_rules.check(manifests, explain=flag) for flag in (False, True))
    assert [(f.message, f.location, f.witness, f.related) for f in plain.findings] == [
        (f.message, f.location, f.witness, f.related) for f in explained.findings
    ]
    for finding in explained.findings:
        premises = [premise for step in finding.derivation for premise in step.premises]
        assert all(premise.location for premise in premises if premise.kind == "stored")
        facts = " ".join(step.fact for step in finding.derivation)
        assert all(f'"{name}"' in facts for name in finding.witness.get("run", ()))
