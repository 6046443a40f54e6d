"""Choreographies in `check --manifests`, `compat` and `audit`, and their limits."""

import json
import os

import jsonschema
import pytest

import pulse_rules

from ...builders import ROOT
from .builders import TOKENS, inline, party, talk
from .form_cases import ASK, nested
from .participant_cases import ANSWERER, ASKER, GUARDED, PING, SERVER, asker, with_source

BROKEN = party("z", "p > nowhere")


def t20(report):
    return {subject.id: subject.tests["T20"] for subject in report.subjects}


def test_manifests_supply_participants_and_are_not_checked_themselves(cli, folder):
    for name, document in {"a": ASKER, "b": ANSWERER, "z": BROKEN, "tokens": TOKENS}.items():
        folder(f"loops/{name}.json", document)
    name = folder("loops/talk.json", PING)
    status, out, _ = cli("check", name, "--manifests", "loops", "--format", "json")
    report = json.loads(out)
    assert (status, report["counts"]) == (0, {})
    assert [subject["tests"] for subject in report["subjects"]] == [{"T01": "pass", "T20": "pass"}]


@pytest.mark.slow
def test_a_participants_fault_is_shown_from_either_side():
    documents = [PING, asker(), ANSWERER, BROKEN]
    from_talk = pulse_rules.check(PING, manifests=documents[1:], tokens=TOKENS)
    assert from_talk.counts == {"emit-without-connection": 1, "participant-fails": 1}
    from_loop = pulse_rules.check(asker(), manifests=[PING, ANSWERER], tokens=TOKENS)
    assert (t20(from_loop), from_loop.counts) == ({"t.a": "fail"}, {"emit-without-connection": 1})


@pytest.mark.slow
def test_a_deadlock_is_shown_in_every_loop_on_it(cli, folder):
    folder("talk.json", PING)
    folder("a.json", party("a", "q ?Reply", "p !Ask>b"))
    folder("b.json", ANSWERER)
    [finding, _] = [f for f in pulse_rules.check(".").findings if f.rule == "deadlock"]
    assert {finding.location.path, *(r.location.path for r in finding.related)} == {
        "a.json",
        "b.json",
    }
    assert all(wait in cli("check", ".")[1] for wait in finding.witness["cycle"])


def broken_by(old, new, *others, **options):
    [subject] = pulse_rules.compat(old, new, manifests=others, tokens=TOKENS, **options).subjects
    talks = [each for each in subject.breaks if each.kind == "choreography"]
    return subject.verdict, [finding.message for each in talks for finding in each.findings]


@pytest.mark.slow
def test_compat_names_the_choreographies_that_a_change_breaks(engine):
    others = (GUARDED, SERVER, asker("kappa > 0") | {"version": "9.0.0"})
    fault = ["t.a does not keep to the guard of step 1"]
    for condition, expected in {
        "kappa >= 1": ("safe", []),
        "kappa >= 0": ("breaking", fault),
        "kappa > 1": ("breaking", [*fault, "t.a leaves out step 1"]),
    }.items():
        assert broken_by(asker("kappa > 0"), asker(condition), *others, engine=engine) == expected


@pytest.mark.slow
def test_compat_blames_a_change_for_new_faults_alone():
    assert broken_by(asker(), asker() | {"description": "x"}, PING, ANSWERER) == ("safe", [])
    swapped = party("a", "q ?Reply", "p !Ask>b")
    assert broken_by(ASKER, swapped, PING, ANSWERER)[1] == [
        "t.a is in a cycle of waits",
        "t.b is in a cycle of waits",
    ]
    stale = ASKER | {"version": "9.0.0"}
    assert broken_by(ASKER, asker(), PING, with_source(ANSWERER, ""), stale)[1] == [
        "t.a has no connection for step 1",
        "t.b has no phase for step 1",
    ]


def test_a_deleted_loop_breaks_its_choreography(commit, cli):
    commit({"talk.json": PING, "a.json": ASKER})
    os.remove("a.json")
    assert "it breaks the choreography t.talk@1.0.0" in cli("compat", "--against", "HEAD", ".")[1]


def test_an_audit_leaves_choreographies_to_check():
    report = pulse_rules.audit([{"phase_id": "start"}], [talk(ASK, "2: a>b Ask"), party("a", "p")])
    assert set(t20(report).values()) == {"skipped"}
    assert "racing-steps" not in report.counts


def doubling(levels):
    yield talk(ASK, name="n0")
    for level in range(1, levels + 1):
        halves = (inline(half, f"n{level - 1}") for half in (1, 2))
        yield talk(*halves, name=f"n{level}", among="a b")


def deep(levels):
    yield talk(ASK, name="n0")
    for level in range(1, levels + 1):
        yield talk(inline(1, f"n{level - 1}"), name=f"n{level}", among="a b")


@pytest.mark.parametrize(("shape", "limit"), [(doubling(11), "2,000 steps"), (deep(33), "32 chor")])
def test_inlining_is_held_to_the_limits(shape, limit):
    *inner, outer = shape
    report = pulse_rules.check(outer, manifests=inner, tokens=TOKENS)
    assert report.subjects[0].tests["T20"] == "pending"
    assert [limit in finding.message for finding in report.findings] == [True]
    with pytest.raises(pulse_rules.InputError, match=limit):
        pulse_rules.project(outer, manifests=inner)


def test_a_long_guard_is_refused():
    assert pulse_rules.check(talk(f"1: a>b Ask ? {'x' * 4097}")).counts == {"limit-exceeded": 1}


@pytest.mark.slow
def test_a_choreography_with_too_many_steps_to_run_is_pending():
    steps = [f"{n}: a>b Ask after {n - 1}" for n in range(2, 1026)]
    report = pulse_rules.check(talk(ASK, *steps), party("a", "p !Ask>b"), tokens=TOKENS)
    assert (t20(report)["t.a"], report.counts["too-many-states"]) == ("pending", 1)


def test_the_schema_stands_alone():
    schema = json.loads((ROOT / "schemas" / "pulse-choreography.v0.2.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    accepts = jsonschema.Draft202012Validator(schema).is_valid
    assert [accepts(talk(nested(depth))) for depth in range(7)] == [True] * 5 + [False] * 2
