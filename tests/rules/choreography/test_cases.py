import json
import re

import pytest

import pulse_rules

from ...builders import rules_in
from . import boundary_cases, form_cases, participant_cases
from .builders import TOKENS

TYPICAL = form_cases.CASES | participant_cases.CASES
CASES = TYPICAL | boundary_cases.CASES


def among_others():
    """The documents of every case, each with ids of its own, for one evaluation."""
    return [
        json.loads(re.sub(r"\bt\.(?!v1)", f"t{number}.", json.dumps(document)))
        for number, case in enumerate(CASES.values())
        for document in case.documents
    ]


@pytest.mark.sampled(one_in=20)
@pytest.mark.parametrize("name", CASES)
def test_case(name):
    CASES[name].verify()


@pytest.mark.slow
def test_the_engines_give_the_same_report():
    documents = among_others()
    on_duckdb, on_pydatalog = (
        pulse_rules.check(documents, tokens=TOKENS, engine=engine, explain=True)
        for engine in ("duckdb", "pydatalog")
    )
    assert on_duckdb == on_pydatalog
    assert on_duckdb.counts.keys() >= rules_in("choreography/*.dl")


def test_every_rule_has_a_case_that_fires_it():
    fired = {expected.rule for case in CASES.values() for expected in case.findings}
    assert fired >= rules_in("choreography/*.dl")
