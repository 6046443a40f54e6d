import pytest
from junitparser import Error, Failure, JUnitXml, Skipped

from ..analysis.samples import leaky, lonely
from ..builders import ROOT, loop
from .samples import COMPAT, FAILING, TRIAGE


@pytest.fixture
def junit(cli):
    def run(*arguments):
        status, output, _ = cli(*arguments, "--format", "junit")
        xml = JUnitXml.fromstring(output.encode())
        stated = (xml.tests, xml.failures, xml.errors, xml.skipped)
        xml.update_statistics()
        assert stated == (xml.tests, xml.failures, xml.errors, xml.skipped)
        assert bool(status) == bool(xml.failures or xml.errors)
        return {(suite.name, case.name): case.result for suite in xml for case in suite}

    return run


def test_only_a_pass_is_a_plain_case(junit):
    cases = {name: result for (_, name), result in junit("check", TRIAGE).items()}
    [failure], [pending] = cases["T16 linear tokens"], cases["T21 fidelity"]
    assert (len(cases), cases["T14 reachability"]) == (23, [])
    assert (type(failure), failure.type) == (Failure, "linear-token-lost")
    assert "run: fetch → sort → shortcut → assign" in failure.text
    assert (type(pending), pending.message) == (Skipped, "pending: needs a trace")


def test_each_version_gets_its_own_findings(folder, junit):
    folder("a.json", loop())
    folder("b.json", leaky(version="2.0.0"))
    folder("c.json", leaky(version="2.0.0"))
    cases = junit("check", ".", "--max-findings", 1)
    assert {suite: [each.message for each in result] for (suite, name), result in cases.items()
            if name == "T16 linear tokens"} == {
        "acme.main@1.0.0": [],
        "acme.main@2.0.0": ["TopologyContext can be lost in acme.main"],
        "acme.main@2.0.0 (2)": ["its findings are past --max-findings"],
    }  # fmt: skip


@pytest.mark.parametrize(("more", "outcome"), [([], Skipped), (["--strict"], Failure)])
def test_a_warning_fails_only_if_it_fails_the_run(folder, junit, more, outcome):
    cases = junit("check", folder("a.json", lonely()), *more)
    assert list(map(type, cases["acme.main@1.0.0", "lint missing-phase-kind"])) == [outcome]


def test_unreadable_input_is_an_error_and_a_suppressed_test_is_skipped(folder, junit):
    folder("a.json", leaky())
    folder("b.json", "{")
    folder("pulse-rules.toml", "disable = 'T16'")
    cases = junit("check")
    assert list(map(type, cases["pulse-rules", "input syntax-error"])) == [Error]
    [skipped] = cases["acme.main@1.0.0", "T16 linear tokens"]
    assert skipped.message == "suppressed: the rule is turned off"


def test_a_suppressed_lint_is_a_skipped_case_even_when_strict(folder, junit):
    cases = junit("check", folder("a.json", lonely()), "--write-baseline", "base", "--strict")
    [skipped] = cases["acme.main@1.0.0", "lint missing-phase-kind"]
    assert skipped.message == "suppressed: in the baseline"


@pytest.mark.parametrize("name", FAILING)
def test_every_failing_report_has_a_failed_case(junit, name):
    assert any(Failure in map(type, result) for result in junit(*FAILING[name]).values())


def test_an_annotation_has_its_place_its_run_and_its_help(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli("check", TRIAGE, "--format", "github")[1] == (
        "::error file=examples/triage.pulse.json,line=9,col=31,endColumn=47,"
        "title=T16 linear-token-lost::TopologyContext can be lost in acme.triage"
        "%0Arun: fetch → sort → shortcut → assign   (ends with the token unused)"
        "%0Ahelp: take it in a phase after `fetch` on this run, or send it on with a connection\n"
    )


def test_a_property_is_escaped_and_a_clean_run_prints_nothing(folder, cli):
    output = cli("check", folder("a,b:%.json", lonely()), "--format", "github")[1]
    assert output.startswith("::warning file=a%2Cb%3A%25.json,")
    assert cli("check", folder("a.json", loop()), "--format", "github") == (0, "", "")


@pytest.mark.slow
def test_a_broken_neighbour_gets_a_notice(cli):
    error, notice = cli(*COMPAT, "--format", "github")[1].splitlines()
    assert error.startswith("::error ")
    assert notice.startswith("::notice ")
    assert "ledger.pulse.json,line=9" in notice
