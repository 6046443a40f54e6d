"""A change is judged alike by itself and among others, and each finding shows the old version."""

import json
import re
from collections import Counter

import pytest

from .case import compare_all, is_of_a_facet
from .consequence_cases import OF_RUNS
from .test_cases import CASES

SHAREABLE = {name: case for name, case in CASES.items() if case.options.keys() <= {"manifests"}}
del SHAREABLE["an invalid neighbour is not vouched for"]
OLD_PLACES = {
    "phase-removed": "was here",
    "types-dropped": "was typed here",
    "invariant-dropped": "was claimed",
    "fallback-removed": "the fallback",
    **dict.fromkeys(("output-removed", "connection-starved"), "was emitted here"),
    **dict.fromkeys(("connection-removed", "connection-bypassed"), "was sent here"),
}
WITHOUT_A_RUN = {"types-dropped", "invariant-dropped", "fork-changed"}


def renamed(documents, number):
    text = re.sub(r"acme\.(?!v1)", f"acme{number}.", json.dumps(documents))
    return json.loads(text.replace('"1.0.', f'"{number}.1.'))


def least_version(bump, number):
    return {
        "major": f"{number + 1}.0.0",
        "minor": f"{number}.2.0",
        "patch": f"{number}.1.1",
        "none": f"{number}.1.0",
    }[bump]


@pytest.mark.slow
def test_the_cases_have_their_findings_in_one_comparison():
    cases = list(enumerate(SHAREABLE.values()))
    pairs = [renamed((case.old, case.new), number) for number, case in cases]
    others = [renamed(case.options.get("manifests", []), number) for number, case in cases]
    report = compare_all(pairs, others=others)
    for (number, case), subject in zip(cases, report.subjects, strict=True):
        found = [each for each in report.findings if each.subject == subject.id]
        places = Counter(
            (each.rule, each.location.pointer) for each in found if is_of_a_facet(each)
        )
        assert places == Counter(each[:2] for each in case.findings)
        bump = "major" if any(each.severity == "error" for each in found) else case.bump
        assert (subject.bump, subject.least_version) == (bump, least_version(bump, number))
        assert subject.bumped_enough == (bump == "none")
        reasons = {each.id: sum(map(is_of_a_facet, each.findings)) for each in subject.breaks}
        assert {name: count for name, count in reasons.items() if count} == {
            renamed(name, number): len(reasons) for name, reasons in case.breaks.items()
        }
    breaks = [
        each for each in report.findings if each.severity == "error" and each.rule not in OF_RUNS
    ]
    assert {(each.rule, *(place.label for place in each.related)) for each in breaks} == {
        (each.rule,) if each.test == "session" else (each.rule, OLD_PLACES.get(each.rule, "before"))
        for each in breaks
    } | {("input-added", "was optional")}
    with_a_run = {each.rule for each in breaks if "run" in each.witness}
    assert with_a_run == {each.rule for each in breaks if each.test != "cadence"} - WITHOUT_A_RUN
