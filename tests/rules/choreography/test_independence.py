"""A conversation is judged alike by itself and among others, and an audit leaves it alone."""

import re
from collections import Counter

import pytest

import pulse_rules

from .builders import TOKENS
from .test_cases import CASES, among_others


@pytest.mark.slow
def test_the_cases_have_their_findings_in_one_check():
    report = pulse_rules.check(among_others(), tokens=TOKENS, max_findings=0)
    names = list(CASES)
    found = Counter(
        (names[int(each.subject.partition(".")[0][1:])], each.rule, each.location.pointer)
        for each in report.findings
        if each.rule != "unknown-target-loop"
    )
    assert found == Counter((n, *each[:2]) for n, case in CASES.items() for each in case.findings)
    statuses = " ".join(each.tests["T20"] for each in report.subjects)
    assert statuses == " ".join(case.statuses for case in CASES.values())
    assert all(
        len({*re.findall(r"\bt\d+\.", each.message)}) == 1
        for each in report.findings
        if each.test == "T20"
    )


def test_an_audit_judges_no_choreography():
    events = [{"trace_id": "t", "loop_id": "t0.z", "phase_id": "p"}]
    report = pulse_rules.audit(events, among_others(), tokens=TOKENS, max_findings=0)
    assert {each.test for each in report.findings} == {"T01", "T13", "lint"}
    assert report.counts.keys().isdisjoint({"unknown-choreography", "unregistered-token"})
    reasons = {each.reasons["T20"] for each in report.subjects}
    assert reasons == {"`check` decides it", "it has no manifest"}
