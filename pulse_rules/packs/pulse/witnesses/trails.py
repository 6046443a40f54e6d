"""Reads facts off the trail of a proof."""

from collections.abc import Iterator

from ....datalog.proofs import Fact, Proofs, written_atoms


def premises(fact: Fact, proofs: Proofs, relation: str) -> Iterator[Fact]:
    """Along the fact's trail, from its last step back."""
    for step in proofs.trail_steps(fact):
        yield from (step.premise(a) for a in written_atoms(step.rule) if a.relation == relation)
