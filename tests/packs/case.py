"""A pack's input, with every finding that it raises."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import pulse_rules

from ..builders import said_by


class Found(NamedTuple):
    rule: str
    where: int | str | None
    """A line, or a JSON Pointer, or None for anywhere."""
    witness: dict


def found(rule, where=None, **witness):
    return Found(rule, where, witness)


def as_lines(records):
    return "".join(f"{json.dumps(each)}\n" for each in records)


class Case:
    """`spares` has the ids of the rules that the input comes near to firing, and does not."""

    def __init__(self, pack, files, findings, spares="", **options):
        self.pack, self.files, self.findings = pack, files, findings
        self.spares, self.options = spares.split(), options
        self.says = {}

    def saying(self, **says):
        """Also holds the subject to each test's "STATUS: REASON", and to entries of its details."""
        self.says = says
        return self

    def check(self, **settings):
        with tempfile.TemporaryDirectory() as folder:
            for name, text in self.files.items():
                Path(folder, name).write_text(text, "utf-8")
            paths = [Path(folder, name) for name in self.files]
            return pulse_rules.check(*paths, pack=self.pack, options=self.options, **settings)

    def verify(self, engine="duckdb"):
        report = self.check(engine=engine, explain=engine == "duckdb")
        assert [each.rule for each in report.findings] == [each.rule for each in self.findings]
        for finding, (_, where, witness) in zip(report.findings, self.findings, strict=True):
            assert where in (None, finding.location.line, finding.location.pointer)
            assert said_by(finding, witness) == witness
        [subject] = report.subjects
        failed = {each.test for each in report.findings if each.severity == "error"}
        assert {test for test, status in subject.tests.items() if status == "fail"} == failed
        assert [subject.tests[test] for test in self.spares] == ["pass"] * len(self.spares)
        assert {each.test for each in report.findings}.isdisjoint(self.spares)
        said = {
            test: ": ".join(filter(None, (status, subject.reasons.get(test))))
            for test, status in subject.tests.items()
        } | dict(subject.details or {})
        assert {key: said[key] for key in self.says} == self.says
