"""A case lists every finding that its documents raise, and each one's T20."""

from typing import NamedTuple

import pulse_rules

from ...builders import said_by
from ..loop.case import Expected
from .builders import TOKENS


class Case(NamedTuple):
    documents: tuple
    findings: tuple
    statuses: str
    reason: str | None

    def verify(self, engine="duckdb"):
        report = pulse_rules.check(*self.documents, tokens=TOKENS, engine=engine, explain=True)
        found = sorted(report.findings, key=lambda f: (f.rule, f.location.pointer))
        assert [(f.rule, f.location.pointer) for f in found] == [e[:2] for e in self.findings]
        for finding, expected in zip(found, self.findings, strict=True):
            assert said_by(finding, expected.witness) == expected.witness
        assert " ".join(subject.tests["T20"] for subject in report.subjects) == self.statuses
        for subject in report.subjects:
            assert len(subject.tests) == {"loop": 23, "choreography": 2}[subject.kind]
        if self.reason:
            assert any(self.reason in subject.reasons.get("T20", "") for subject in report.subjects)


def case(statuses, *items, reason=None):
    findings = sorted((each for each in items if isinstance(each, Expected)), key=lambda e: e[:2])
    documents = tuple(each for each in items if not isinstance(each, Expected))
    return Case(documents, tuple(findings), statuses, reason)
