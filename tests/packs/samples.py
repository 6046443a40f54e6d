"""The example of each pack, and the one fault that it has."""

import pytest

from ..builders import ROOT

HERE = ROOT / "examples/packs"
INPUTS = {
    "pulse": [ROOT / "examples/triage.pulse.json"],
    "dialogica": [HERE / "dialogue.jsonl"],
    "mnemoverse": [HERE / "context.jsonl"],
    "brunch": [HERE / "ferry.json", HERE / "ferry.md"],
}
FAULTS = {
    "dialogica": ("DLG05", "unauthorized-role", 4),
    "mnemoverse": ("MNE06", "token-budget-exceeded", 3),
    "brunch": ("BRU14", "below-required-precision", 19),
}
NEW_PACKS = pytest.mark.parametrize("pack", FAULTS)


def places(report):
    return [(each.test, each.rule, each.location.line) for each in report.findings]
