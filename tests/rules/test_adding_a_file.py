"""What a developer may do to the built-in rules with no Python, and without a silent surprise."""

import re
import shutil

import pytest

import pulse_rules
from pulse_rules.datalog.errors import DatalogError
from pulse_rules.packs import interface, registry

from ..builders import ROOT, loop, phase

HELPER = "final(M, P) :- phase(M, _, P, _).\n"
LINTS = f"""
.decl final(manifest: document, phase_id: text)
{HELPER}
% Its outputs go missing.
@warning(message: "`{{Phase}}` skips its failures")
skips_failure(M, Phase) :- on_failure(M, Phase, "skip"), final(M, Phase).

% Nobody is told.
@warning(message: "{{M}} belongs to nobody")
orphan(M) :- owner(M, "nobody").

% Its users should hear of it.
@warning(message: "{{M}} has a new major version")
new_major(M) :- replaces(M, O), semver(M, New, _, _), semver(O, Old, _, _), New > Old.
"""
CASES = """
version: 1
cases:
  - name: a skipped failure
    manifests: [{ phases: [{ id: a, kind: retrieve }, { id: b, kind: act, on_failure: skip }] }]
    findings: [skips-failure]
  - name: a wrong expectation
    manifests: [{ phases: [{ id: a, kind: retrieve }, { id: b, kind: act }] }]
    findings: [skips-failure]
"""
SKIPPING = loop("a:retrieve > b", phase("b > a", on_failure="skip"))


def copy_of_rules(folder):
    for name in ("rules", "facts"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


def use(folder, monkeypatch):
    """The pack `pulse` has the rules of this folder."""
    for module in (interface, registry):
        monkeypatch.setattr(module, "DATA", folder)
    monkeypatch.setattr(registry.find_pack("pulse"), "folders", interface.bundled("pulse"))
    monkeypatch.setattr(registry, "_rulebook_of", registry._rulebook_of.__wrapped__)


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    folder = copy_of_rules(tmp_path_factory.mktemp("edited"))
    for path in folder.glob("rules/pulse/**/*.dl"):
        text = re.sub(r"\b(Ev|Men|Prob|Point)(?:ent|tion|lem|er)\b", r"\1Renamed", path.read_text())
        path.write_text(text)
    (folder / "rules/pulse/loop/new.dl").write_text(LINTS)
    (folder / "rules/pulse/loop/new.test.yaml").write_text(CASES)
    return folder


@pytest.mark.slow
def test_a_helper_named_final_is_refused_with_both_files(tmp_path, monkeypatch):
    use(copy_of_rules(tmp_path), monkeypatch)
    (tmp_path / "rules/pulse/loop/new.dl").write_text(HELPER)
    with pytest.raises(DatalogError, match=r"loop/new\.dl:1:1: `final` belongs to \S+/graph\.dl"):
        registry.load_rulebook()


@pytest.mark.slow
def test_a_declared_helper_named_final_changes_no_verdict(edited, monkeypatch):
    before = pulse_rules.check(ROOT / "manifests")
    use(edited, monkeypatch)
    after = pulse_rules.check(ROOT / "manifests")
    assert after.ok
    assert after.subjects == before.subjects


def test_a_lint_sees_every_field_under_a_plain_check(edited, monkeypatch):
    use(edited, monkeypatch)
    counts = pulse_rules.check(SKIPPING | {"owner": "nobody"}).counts
    assert counts == {"orphan": 1, "skips-failure": 1}


def test_a_new_warning_of_compat_is_reported_there(edited, monkeypatch):
    use(edited, monkeypatch)
    assert pulse_rules.compat(loop(), loop(version="2.0.0")).counts == {"new-major": 1}


@pytest.mark.slow
def test_a_renamed_variable_keeps_a_finding_its_trace_place_and_fingerprint(edited, monkeypatch):
    def findings():
        audit = pulse_rules.audit(ROOT / "examples/faulty.jsonl", ROOT / "manifests")
        check = pulse_rules.check(loop("a:retrieve > b", phase("b > a", timeout_ms="soon")))
        assert len({each.test for each in audit.findings}) > 1
        return [
            (each.fingerprint, each.location, each.message, each.witness.get("trace_id"))
            for each in (*audit.findings, *check.findings)
        ]

    before = findings()
    use(edited, monkeypatch)
    assert findings() == before


def test_the_cases_beside_a_built_in_file_are_run_and_give_its_example(edited, monkeypatch, cli):
    use(edited, monkeypatch)
    report = pulse_rules.run_rule_tests(edited / "rules/pulse/loop/new.dl")
    assert [case.problems for case in report.cases] == [(), ("missing: skips-failure",)]
    assert "- name: a skipped failure" in cli("rules", "skips-failure")[1]
