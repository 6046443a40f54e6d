"""Other people's files, and the recorded verdicts of os-pulse 0.1.1. These skip where absent."""

import json

import pytest

import pulse_rules

from ..builders import ROOT, SHARED, needs_shared

pytestmark = needs_shared
V01 = "pulse-loop-manifest.v0.1.json"


@pytest.fixture(scope="module")
def cases():
    lines = (SHARED / "cases" / "v01-verdicts.jsonl").read_text("utf-8").splitlines()
    return list(map(json.loads, lines))


def check_each(cases, folder, **options):
    paths = [folder(f"{n:03}.json", json.dumps(case["manifest"])) for n, case in enumerate(cases)]
    report = pulse_rules.check(paths, max_findings=0, **options)
    for case, subject in zip(cases, report.subjects, strict=True):
        yield case, subject, [f for f in report.findings if f.location.path == subject.path]


@pytest.mark.parametrize(
    "schemas", [ROOT / "schemas", SHARED / "public"], ids=["ours", "published"]
)
def test_verdicts_equal_those_of_os_pulse(cases, folder, schemas):
    assert len(cases) == 226
    for case, subject, findings in check_each(cases, folder, schema_path=schemas / V01):
        if case["schema_valid"]:
            assert {test: subject.tests[test] for test in case["statuses"]} == case["statuses"], (
                case["name"]
            )
        else:
            assert subject.tests["T01"] == "fail", case["name"]
            assert any(f.test == "T01" and f.location.line and f.help for f in findings)


def test_v02_accepts_all_that_v01_does(cases, folder):
    valid = [case for case in cases if case["schema_valid"]]
    assert {subject.tests["T01"] for _, subject, _ in check_each(valid, folder)} == {"pass"}


@pytest.mark.slow
def test_what_os_pulse_lets_through_gets_a_finding(cases):
    reports = {
        case["name"]: pulse_rules.check(case["manifest"])
        for case in cases
        if "/semantic/" in case["name"] or case["name"].startswith("base/")
    }
    assert reports.pop("triage/semantic/act-before-route").ok
    quiet = [name for name, report in reports.items() if not report.findings]
    assert (len(reports), quiet) == (18, ["base/minimal", "base/triage", "base/review"])


def test_the_published_loops_pass_degraded():
    report = pulse_rules.check(SHARED / "public" / "manifests")
    assert report.ok
    assert [subject.degraded_checks for subject in report.subjects] == [True] * 5
    assert report.counts == {"embodiment-dialect": 2, "unknown-target-loop": 2}


def test_three_files_in_the_wild_fail_and_four_pass():
    report = pulse_rules.check(SHARED / "public" / "wild")
    failed = [subject.id for subject in report.subjects if "fail" in subject.tests.values()]
    assert failed == ["runefort.dark_factory", "runefort.starter", "os-011.embodiment"]
    assert len(report.subjects) == 7
