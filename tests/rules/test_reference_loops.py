import json

import pytest

import pulse_rules

from ..builders import ROOT, SHARED, matches, needs_shared

BODY_RUN = "perceive affordances act learn consolidate"
RUNS = {
    "agentromatic.deliberation": ["bid overlap negotiate elect execute commit learn_rep"],
    "body-browser.embodiment": [BODY_RUN],
    "body-os.embodiment": [BODY_RUN],
    "graphonomous.continual_learning": [
        "retrieve_ctx route_topology act_store learn_outcome consolidate_idle",
        "retrieve_ctx route_topology deliberate act_store learn_outcome consolidate_idle",
    ],
    "prism.benchmark": ["compose interact observe reflect diagnose"],
}


def test_together_they_pass_and_name_one_loop_and_one_signal_that_are_unknown(engine):
    report = pulse_rules.check(ROOT / "manifests", engine=engine)
    assert {subject.id: subject.tests["T20"] for subject in report.subjects} == {
        **dict.fromkeys([*RUNS, "ecosystem.continual_learning_with_prism"], "pass"),
        **dict.fromkeys(["body-browser.embodiment", "body-os.embodiment"], "skipped"),
    }
    assert [finding.witness for finding in report.findings] == [
        {"target": "fleetprompt.trust"},
        {"name": "GapAnalysis", "nearest": "OutcomeSignal"},
    ]
    loops = [subject for subject in report.subjects if subject.kind == "loop"]
    assert {s.tests[f"T{number}"] for s in loops for number in range(13, 20)} == {"pass"}


@pytest.mark.parametrize("name", RUNS)
def test_each_passes_alone_and_its_expression_matches_its_runs(name):
    report = pulse_rules.check(ROOT / "manifests" / f"{name}.json")
    assert report.ok
    for run in map(str.split, RUNS[name]):
        assert matches(report.subjects[0].session_type, run)
        assert not matches(report.subjects[0].session_type, run[:-1])


@needs_shared
@pytest.mark.parametrize("name", RUNS)
def test_each_keeps_what_the_published_loop_has(name):
    ours, theirs = (
        (folder / "manifests" / f"{name}.json").read_bytes() for folder in (ROOT, SHARED / "public")
    )
    assert len(ours) <= 1.5 * len(theirs)
    ours, theirs = json.loads(ours), json.loads(theirs)
    assert {(p["id"], p["kind"]) for p in theirs["phases"]} <= {
        (p["id"], p["kind"]) for p in ours["phases"]
    }
    assert all(connection in ours["connections"] for connection in theirs.get("connections", []))
