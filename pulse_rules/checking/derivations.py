"""Spells a proof out as numbered steps. A flat list stays printable however deep the proof is."""

from collections.abc import Callable, Mapping

from ..datalog.printing import show_literal
from ..datalog.proofs import Fact, Proofs, Step
from ..datalog.syntax import Aggregate, Atom, Literal, Negation, Value
from ..results import DerivationStep, Location, Premise


def derivation_of(
    goal: Fact,
    proofs: Proofs,
    values_of: Callable[[Step], Mapping[str, Value]],
    locate: Callable[[Fact], Location | None],
) -> tuple[DerivationStep, ...]:
    facts = [goal]
    numbers = {goal: 1}

    def premise(literal: Literal, step: Step, values: Mapping[str, Value]) -> Premise:
        text = show_literal(literal, values)
        if isinstance(literal, Negation):
            return Premise("absent", text)
        if not isinstance(literal, Atom):
            return Premise("aggregate" if isinstance(literal, Aggregate) else "condition", text)
        fact = step.premise(literal)
        if fact not in proofs.steps:
            return Premise("stored", text, location=locate(fact))
        if fact not in numbers:
            facts.append(fact)
            numbers[fact] = len(facts)
        return Premise("derived", text, step=numbers[fact])

    derivation = []
    for number, fact in enumerate(facts, 1):
        step = proofs.steps[fact]
        rule, values = step.rule, values_of(step)
        written = sorted(rule.body, key=lambda literal: literal.position)
        premises = tuple(premise(literal, step, values) for literal in written)
        place = Location(rule.position.path, None, rule.position.line, rule.position.column)
        head = show_literal(rule.head, values)
        derivation.append(
            DerivationStep(number, head, " ".join(rule.text.split()), place, premises)
        )
    return tuple(derivation)
