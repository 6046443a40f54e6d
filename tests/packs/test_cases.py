import json

import pytest

import pulse_rules
from pulse_rules.packs.registry import load_rulebook

from ..builders import SHARED, needs_shared
from . import boundary_cases, brunch_cases, dialogica_cases, mnemoverse_cases

BY_PACK = {
    "dialogica": dialogica_cases.CASES,
    "mnemoverse": mnemoverse_cases.CASES,
    "brunch": brunch_cases.CASES,
}
CASES = {f"{pack}: {name}": case for pack, its in BY_PACK.items() for name, case in its.items()}
CASES |= boundary_cases.CASES
# `expected.json` gives no lines. These are model-labelled.
LINES = {
    "dlg02": 4,
    "dlg03": 6,
    "dlg04": 6,
    "dlg05": 4,
    "dlg06": 3,
    "dlg08": 5,
    "mne01": 1,
    "mne04": 3,
    "mne05": 2,
    "mne06": 3,
    "mne08": 3,
    "mne11": 21,
    "bru04": 27,
    "bru05": 14,
    "bru07": 198,
    "bru08": 199,
    "bru09": 198,
    "bru14": 135,
}


@pytest.mark.sampled(one_in=6)
@pytest.mark.parametrize("name", CASES)
def test_case(name, engine):
    CASES[name].verify(engine)


@pytest.mark.parametrize("pack", BY_PACK)
def test_every_rule_fires_in_one_case_and_every_id_is_spared_in_another(pack):
    cases, kinds = BY_PACK[pack].values(), load_rulebook(pack).kinds.values()
    assert {each.rule for case in cases for each in case.findings} == {k.rule for k in kinds}
    spared = {test for case in cases for test in case.spares}
    assert spared == {kind.test for kind in kinds} == load_rulebook(pack).titles.keys()


@needs_shared
@pytest.mark.parametrize("pack", BY_PACK)
def test_the_published_cases(pack, engine):
    folder = SHARED / "cases" / pack
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        report = pulse_rules.check(*folder.glob("*.md"), folder / name, pack=pack, engine=engine)
        places = {(each.test, each.location.line) for each in report.findings}
        assert places == {(test, LINES[test.lower()]) for test in expected}
