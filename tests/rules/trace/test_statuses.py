"""What an audit says of each test, for each kind of subject."""

from collections import defaultdict

import pytest

import pulse_rules

from ...builders import AFFINE, loop
from .case import event, trace

SILENT = "pending: the input has no event of it"
OF_EVENTS = "T01 T02 T03 T04 T05 T06 T08 T09 T10 T11"
OF_THE_GRAPH = "T14 T15 T16 T17 T18 T19"
ALWAYS = {"pass: not claimed": "T07", "skipped: no phase declares effects": "T23"}
EXPECTED = {
    "acme.typed": ALWAYS
    | {
        SILENT: f"{OF_EVENTS} T21 T22",
        "pass": "T12 T13",
        "skipped: `check` decides it": f"{OF_THE_GRAPH} T20",
    },
    "acme.degraded": ALWAYS
    | {
        SILENT: f"{OF_EVENTS} T21 T22",
        "pass": "T12",
        "skipped: no phase uses a v0.2 field": f"T13 {OF_THE_GRAPH}",
        "skipped: `check` decides it": "T20",
    },
    "acme.unwired": ALWAYS
    | {
        SILENT: f"{OF_EVENTS} T22",
        "pass": "T12",
        "fail": "T13",
        "skipped: T13 failed": f"{OF_THE_GRAPH} T21",
        "skipped: `check` decides it": "T20",
    },
    "acme.stray": {
        "pass": "T22",
        "skipped: it has no manifest": " ".join(f"T{n:02}" for n in range(1, 24) if n != 22),
    },
}


@pytest.fixture
def manifests():
    return [
        loop(name="acme.typed", invariants={"phase_atomicity": True}),
        loop("a:retrieve", "b", name="acme.degraded"),
        loop("a:retrieve > z", "b > a", name="acme.unwired"),
    ]


def by_outcome(subject):
    tests = defaultdict(list)
    for test, status in subject.tests.items():
        tests[": ".join(filter(None, (status, subject.reasons.get(test))))].append(test)
    return {outcome: " ".join(its) for outcome, its in tests.items()}


def test_only_events_pass_a_test_of_events(manifests, engine):
    events = trace(event("x", emits=AFFINE), loop="acme.stray")
    events += trace("a b", name="u", loop="acme.busy")
    report = pulse_rules.audit(events, [*manifests, loop(name="acme.busy")], engine=engine)
    outcomes = {each.id: by_outcome(each) for each in report.subjects}
    assert outcomes.pop("acme.busy")["pass"] == "T12 T13 T21"
    assert outcomes == EXPECTED


def test_without_an_audit_a_test_of_traces_only_waits_for_one(manifests):
    report = pulse_rules.check(manifests)
    assert {(each.tests["T21"], each.reasons["T21"]) for each in report.subjects} == {
        ("pending", "needs a trace")
    }
