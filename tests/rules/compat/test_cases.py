import pytest

import pulse_rules

from ...builders import rules_in
from . import boundary_cases, consequence_cases, dependant_cases, facet_cases, token_cases
from .case import ERRORS_ADDED, chain, compare_all

TYPICAL = facet_cases.CASES | token_cases.CASES | dependant_cases.CASES | consequence_cases.CASES
CASES = TYPICAL | boundary_cases.CASES
TESTED_WITH_GIT = {"loop-deleted", "earlier-version-unusable"}
DEPENDANTS = {"choreography-broken", "receiver-broken", "sender-broken", "dependant-broken"}


@pytest.mark.sampled(one_in=20)
@pytest.mark.parametrize("name", CASES)
def test_case(name):
    CASES[name].verify()


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.options])
def test_case_with_other_files_on_pydatalog(name):
    CASES[name].verify("pydatalog")


@pytest.mark.slow
def test_the_engines_give_the_same_report_for_the_rest():
    pairs = [
        [side | {"loop_id": f"acme.n{number}"} for side in (case.old, case.new)]
        for number, case in enumerate(CASES.values())
        if not case.options
    ]
    on_duckdb = compare_all(pairs, explain=True)
    assert on_duckdb == compare_all(pairs, "pydatalog", explain=True)
    for finding in on_duckdb.findings:
        facts = " ".join(step.fact for step in finding.derivation)
        assert all(f'"{name}"' in facts for name in finding.witness.get("run", ()))
        is_of_a_field = (
            finding.severity == "error" and finding.rule not in consequence_cases.OF_RUNS
        )
        assert not is_of_a_field or {"field", "old", "new"} <= finding.witness.keys()


@pytest.mark.parametrize("rule", consequence_cases.ADDED_ERRORS)
def test_an_error_that_only_the_new_version_has_is_a_break(rule):
    faulty = consequence_cases.ADDED_ERRORS[rule]
    assert rule in pulse_rules.compat(chain(), faulty).counts
    assert pulse_rules.compat(faulty, faulty | {"description": "The same fault."}).ok


def test_every_rule_has_a_case_that_fires_it():
    fired = {expected.rule for case in CASES.values() for expected in case.findings}
    fired |= {*ERRORS_ADDED, "version-not-bumped", "neighbour-fails"}
    assert fired | TESTED_WITH_GIT | DEPENDANTS == rules_in("compat/*.dl")
