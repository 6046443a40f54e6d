"""A case lists every finding that its manifests raise, so it also shows what does not fire."""

from typing import NamedTuple

import pulse_rules

from ...builders import said_by


class Expected(NamedTuple):
    rule: str
    pointer: str
    witness: dict


class Case(NamedTuple):
    documents: tuple
    findings: tuple
    tests: dict
    session_type: object
    options: dict
    reasons: dict
    graph: dict

    def verify(self, engine="duckdb"):
        report = pulse_rules.check(*self.documents, engine=engine, **self.options)
        found = sorted(report.findings, key=lambda f: (f.rule, f.location.pointer))
        assert [(f.rule, f.location.pointer) for f in found] == [e[:2] for e in self.findings]
        for finding, expected in zip(found, self.findings, strict=True):
            assert said_by(finding, expected.witness) == expected.witness
        subject = report.subjects[0]
        assert {test: subject.tests.get(test) for test in self.tests} == self.tests
        failed = {
            test for each in report.subjects for test in each.tests if each.tests[test] == "fail"
        }
        assert failed == {finding.test for finding in found if finding.severity == "error"}
        assert all(
            len(each.tests) == {"loop": 23, "choreography": 2}[each.kind]
            for each in report.subjects
        )
        assert {test: subject.reasons.get(test) for test in self.reasons} == self.reasons
        assert {part: getattr(subject.automaton, part) for part in self.graph} == self.graph
        assert subject.degraded_checks == (subject.reasons.get("T14", "").startswith("no phase"))
        if self.session_type is not ...:
            assert subject.session_type == self.session_type


def finds(rule, pointer, run=None, **witness):
    return Expected(rule, pointer, witness | ({"run": run.split()} if run else {}))


def case(*items, runs=..., options=None, reasons=None, graph=None, **tests):
    """Documents and expected findings; then statuses and the session type of the first document."""
    findings = sorted((each for each in items if isinstance(each, Expected)), key=lambda e: e[:2])
    documents = tuple(each for each in items if not isinstance(each, Expected))
    return Case(documents, tuple(findings), tests, runs, options or {}, reasons or {}, graph or {})
