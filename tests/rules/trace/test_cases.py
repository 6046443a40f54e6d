import pytest

from pulse_rules.packs.registry import load_rulebook

from . import (
    boundary_invariant_cases,
    boundary_step_cases,
    boundary_token_cases,
    fidelity_cases,
    invariant_cases,
    run_cases,
    token_cases,
)

TYPICAL = fidelity_cases.CASES | token_cases.CASES | invariant_cases.CASES | run_cases.CASES
BOUNDARY = boundary_step_cases.CASES | boundary_token_cases.CASES | boundary_invariant_cases.CASES
CASES = TYPICAL | BOUNDARY
RULE_NAMES = sorted(kind.rule for kind in load_rulebook().kinds.values() if kind.is_about_event)


@pytest.mark.sampled(one_in=20)
@pytest.mark.parametrize("name", CASES)
def test_case(name, engine):
    CASES[name].verify(engine)


def test_every_rule_has_a_case_that_fires_it():
    fired = {each.rule for case in CASES.values() for each in case.findings if each.index >= 0}
    assert sorted(fired) == RULE_NAMES


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULE_NAMES)
def test_every_rule_explains_itself_down_to_an_event(rule):
    case = next(case for case in CASES.values() if any(e.rule == rule for e in case.findings))
    plain, explained = (
        next(each for each in case.run(explain=explain).findings if each.rule == rule)
        for explain in (False, True)
    )
    assert (explained.message, explained.witness) == (plain.message, plain.witness)
    assert explained.derivation[0].fact.startswith(rule.replace("-", "_"))
    places = {premise.location for step in explained.derivation for premise in step.premises}
    assert plain.location in places
