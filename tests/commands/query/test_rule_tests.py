import json

import pytest

import pulse_rules

from ...analysis.test_own_rules import POLICY, SLOW
from ...builders import loop

ACT = {"phases": [{"id": "a", "kind": "retrieve"}, {"id": "b", "kind": "act"}]}
FIRES = ["act-without-policy"]


@pytest.fixture
def run(folder):
    def run_cases(*cases, rules=None, **options):
        folder("house/x.dl", rules or POLICY.read_text())
        folder("house/x.test.json", {"cases": [{"name": "a case"} | case for case in cases]})
        return pulse_rules.run_rule_tests("house", **options)

    return run_cases


def test_the_tutorials_cases_pass_however_they_are_named(cli, engine):
    for path in (POLICY.parent, POLICY, POLICY.with_name("policy.test.yaml")):
        status, out, _ = cli("test", path, "--strict", "--engine", engine)
        assert (status, out.splitlines()[-1]) == (0, "ok: 2 cases, 0 failed, 0 rules never fired")


@pytest.mark.parametrize(
    ("case", "problem"),
    [
        ({"manifests": [ACT], "findings": []}, "unexpected: act-without-policy at house/x.test"),
        ({"manifests": [ACT], "findings": FIRES * 2}, "missing: act-without-policy"),
        ({"manifests": [ACT], "findings": [{"rule": FIRES[0], "line": 1}]}, "at line 1"),
        ({"manifests": [ACT], "findings": [{"rule": FIRES[0], "message": "z"}]}, 'says "z"'),
        ({"manifests": [{"phases": [{"id": "a", "kind": "act"}]}], "findings": []}, "at least 2"),
        ({"manifests": ["none.json"], "findings": []}, "cannot read this file"),
        ({"findings": []}, "no manifest, event or other input"),
    ],
)
def test_a_case_that_fails_says_how(run, case, problem):
    report = run(case)
    assert not report.ok
    assert problem in report.cases[0].problems[0]


def test_cases_with_files_and_events(run, folder):
    folder("house/loops/a.json", loop())
    events = [{"phase_id": "a"}, {"phase_id": "b", "duration_ms": 500}]
    report = run(
        {"manifests": ["loops/a.json"], "events": events, "findings": ["slow"]},
        {
            "manifests": [ACT],
            "events": events[:1],
            "findings": [{"rule": "idle", "message": "`b`"}],
        },
        rules=SLOW,
    )
    assert (report.ok, report.unfired) == (True, ())


def test_rules_that_never_fire_are_named(run, cli):
    rules = POLICY.read_text() + 'learns(L) :- phase(L, _, _, "learn").\n' + SLOW
    report = run({"manifests": [ACT], "findings": FIRES}, rules=rules)
    assert [(r.relation, r.location.line) for r in report.unfired] == [
        *(("learns", 5), ("slow", 8), ("idle", 13))
    ]
    assert (cli("test", "house")[0], cli("test", "house", "--strict")[0]) == (0, 1)
    assert len(json.loads(cli("test", "house", "--format", "json")[1])["unfired"]) == 3


def test_a_case_is_about_the_rules_beside_it(run, folder):
    folder("house/other.dl", '@error(message: "m") other(L, V) :- current(L, V).')
    assert run({"manifests": [ACT], "findings": FIRES}).ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cases:\n- {name: a, findings: [act-without-polcy]}", "did you mean `act-without-policy`"),
        ("cases:\n- {name: a, findings: [], manifest: []}", "manifest"),
        ("cases: [{name: a, findings: []}]\nversion: 2", "a later pulse-rules"),
    ],
)
def test_a_faulty_file_of_cases_is_status_2(cli, folder, text, message):
    folder("x.dl", POLICY.read_text())
    status, _, err = cli("test", folder("x.test.yaml", text))
    assert (status, "x.test.yaml:2:" in err, message in err) == (2, True, True)


def test_no_cases_is_status_2(cli, folder):
    status, _, err = cli("test", folder("x.dl", POLICY.read_text()))
    assert (status, "nothing to test" in err) == (2, True)
