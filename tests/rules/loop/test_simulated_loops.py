"""Holds `check` and `audit` to the simulator, on random loops that mix every feature.

Set SIMULATED_LOOPS to try more of them.
"""

import os
import random
from collections import defaultdict

import pytest

import pulse_rules
from pulse_rules.packs.pulse.lowering import conditions
from pulse_rules.packs.pulse.predicates import valuations

from .generator import TOKENS, random_loop
from .simulator import failed_tests, random_run

SIZE = int(os.environ.get("SIMULATED_LOOPS", "300"))
GRAPH_TESTS = [f"T{number}" for number in range(13, 20)]
TOKEN_TESTS = {"T16", "T17", "T18"}


@pytest.fixture(scope="module")
def loops():
    """Each with the tests that the simulator says it fails."""
    rng = random.Random(19)
    manifests = (random_loop(rng, f"random.n{number}") for number in range(SIZE))
    return [(manifest, failed_tests(manifest)) for manifest in manifests]


def check(manifests, **options):
    return pulse_rules.check(list(manifests), tokens=[TOKENS], **options)


def audit(events, manifests, **options):
    return pulse_rules.audit(events, manifests, tokens=[TOKENS], max_findings=0, **options)


def with_status(subject, status):
    return {test for test in GRAPH_TESTS if subject.tests[test] == status}


@pytest.mark.slow
def test_check_fails_exactly_the_loops_that_have_a_faulty_run(loops):
    report = check((manifest for manifest, _ in loops), max_findings=1)
    alike = 0
    for (manifest, faults), subject in zip(loops, report.subjects, strict=True):
        assert bool(with_status(subject, "fail")) == bool(faults), (faults, manifest)
        assert not with_status(subject, "pending"), manifest
        alike += with_status(subject, "fail") == faults
    # The two may differ in what else they find after a run's first fault.
    assert alike >= 0.98 * SIZE
    faulty = sum(bool(faults) for _, faults in loops)
    print(f"{SIZE - faulty} sound, {faulty} faulty, {alike} alike in every test")
    assert min(faulty, SIZE - faulty) >= SIZE / 5


@pytest.mark.slow
def test_trying_a_name_where_it_is_read_passes_no_faulty_loop(loops, monkeypatch):
    """Such names are otherwise kept in the valuation, as long as there are few."""
    monkeypatch.setattr(valuations, "FEW_VALUATIONS", 1)
    for name in ("tabulate", "_listed"):
        monkeypatch.setattr(valuations, name, getattr(valuations, name).__wrapped__)
    monkeypatch.setattr(conditions, "tabulate", valuations.tabulate)
    report = check((manifest for manifest, _ in loops[:300]), max_findings=1)
    for (manifest, faults), subject in zip(loops, report.subjects, strict=False):
        if not with_status(subject, "pending"):
            assert bool(with_status(subject, "fail")) == bool(faults), (faults, manifest)


def runs_of(manifests, rng):
    for manifest in manifests:
        for number in range(3):
            identity = {
                "trace_id": f"{manifest['loop_id']}/{number}",
                "loop_id": manifest["loop_id"],
            }
            yield [event | identity for event in random_run(manifest, rng) or ()]


@pytest.mark.slow
def test_the_runs_of_a_sound_loop_audit_clean(loops):
    sound = [manifest for manifest, faults in loops if not faults]
    report = audit([event for run in runs_of(sound, random.Random(1)) for event in run], sound)
    assert report.findings == ()
    assert report.traces.conforming > 2 * len(sound)
    assert {each.tests["T21"] for each in report.subjects if each.events} == {"pass"}


@pytest.mark.slow
def test_so_do_those_whose_times_tie_in_whatever_order_they_are_read(loops):
    rng, events = random.Random(2), []
    # A log cannot show to which of two visits in one tick a repeat belongs.
    sound = [m for m, faults in loops if not faults and "repeats" not in str(m)]
    for run in runs_of(sound, rng):
        second = 1_700_000_000
        for event in run:
            second += rng.random() < 0.3
            events.append(event | {"time": second, "event_id": len(events)})
    rng.shuffle(events)
    report = audit(events, sound)
    assert report.findings == ()
    assert {each.tests["T21"] for each in report.subjects if each.events} == {"pass"}


def as_trace(events, name):
    """With ids of its own, so that many can be audited at once."""
    for event in events:
        lists = {key: event[key] for key in ("consumed", "emitted") if key in event}
        renamed = {k: [t | {"id": name + t["id"]} for t in tokens] for k, tokens in lists.items()}
        yield event | renamed | {"trace_id": name}


@pytest.mark.slow
def test_audit_rejects_the_events_of_every_witness(loops):
    faulty = [manifest for manifest, faults in loops if faults & TOKEN_TESTS]
    findings = [f for f in check(faulty, max_findings=0).findings if f.test in TOKEN_TESTS]
    witnesses = {f"w{number}/": finding for number, finding in enumerate(findings)}
    events = [e for name, f in witnesses.items() for e in as_trace(f.witness["events"], name)]
    failed = defaultdict(set)
    for finding in audit(events, faulty).findings:
        if finding.severity == "error":
            failed[finding.witness["trace_id"]].add(finding.test)
    assert len(witnesses) > SIZE / 5
    assert [finding for name, finding in witnesses.items() if not failed[name]] == []
    assert sum("T22" in tests for tests in failed.values()) >= 0.98 * len(witnesses)


@pytest.mark.slow
def test_the_engines_agree(loops):
    manifests = [manifest for manifest, _ in loops[:20]]
    on_duckdb, on_pydatalog = (check(manifests, engine=each) for each in ("duckdb", "pydatalog"))
    assert on_duckdb == on_pydatalog
    sound = [manifest for manifest, faults in loops[:20] if not faults]
    rng = random.Random(3)
    events = [e for run in runs_of(sound, rng) for e in run if rng.random() < 0.9]
    on_duckdb, on_pydatalog = (audit(events, sound, engine=e) for e in ("duckdb", "pydatalog"))
    assert on_duckdb == on_pydatalog
    assert on_duckdb.traces.deviating
