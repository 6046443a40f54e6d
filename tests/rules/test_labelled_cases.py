"""The model-labelled cases that are published beside the checkout, each with its right result."""

import json
import shlex

import pytest

from ..builders import SHARED, needs_shared

pytestmark = needs_shared

SUITES = [SHARED / "cases" / name for name in ("one-loop", "several-loops")]
CASES = {
    f"{suite.name}/{name}": (suite / expected.get("folder", name), expected)
    for suite in filter(lambda each: each.is_dir(), SUITES)
    for name, expected in json.loads((suite / "expected.json").read_text()).items()
}


@pytest.mark.parametrize("name", CASES)
def test_a_case_gives_its_result(name, cli, monkeypatch):
    folder, expected = CASES[name]
    monkeypatch.chdir(folder)
    status, output, errors = cli(*shlex.split(expected["args"]), "--no-config", "--format", "json")
    assert status == expected["status"], (expected["why"], output, errors)
    report = json.loads(output) if output else {"findings": [], "counts": {}, "subjects": []}
    failed = {each["test"] for each in report["findings"] if each["severity"] == "error"}
    passed = {t for each in report["subjects"] for t, end in each["tests"].items() if end == "pass"}
    assert expected.get("fails") in {None, *failed}
    assert expected.get("not_fails") not in failed
    assert expected.get("passes") in {None, *passed}
    assert expected.get("absent") not in report["counts"]
    assert expected.get("counts") in (None, report["counts"])
