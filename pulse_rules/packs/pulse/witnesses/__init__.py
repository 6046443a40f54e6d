"""Spells out the run behind a finding, which its proof has only as rule steps."""

from collections.abc import Mapping

from ....analysis.evidence import Entry
from ....datalog.model import Model
from ....datalog.proofs import Fact, Proofs
from . import one_loop, several_loops
from .trails import premises


def witnesses_of(
    findings: Mapping[Fact, str], proofs: Proofs, model: Model, entries: Mapping[int, Entry]
) -> dict[Fact, dict[str, object]]:
    """`findings` gives the test of each."""
    alone = {fact: test for fact, test in findings.items() if any(premises(fact, proofs, "state"))}
    together = [fact for fact in findings if any(premises(fact, proofs, "world"))]
    return {
        **(one_loop.witnesses_of(alone, proofs, model, entries) if alone else {}),
        **(several_loops.witnesses_of(together, proofs, model, entries) if together else {}),
    }
