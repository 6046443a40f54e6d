"""The cases that stand beside a rule file, in the format that users write."""

import pytest

import pulse_rules
from pulse_rules.commands.query.case_files import read_cases

from ..builders import CASE_FILES


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.name)
def test_cases(path, engine):
    report = pulse_rules.run_rule_tests(path, engine=engine)
    assert [(case.name, case.problems) for case in report.cases if case.problems] == []
    assert len(report.cases) == len(read_cases(str(path)))


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.name)
def test_some_case_fires_nothing(path):
    assert any(not case.expected for case in read_cases(str(path)))
