"""Predicates as formulas, with negation pushed down to the comparisons."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

KAPPA = "kappa"

Scalar: TypeAlias = Fraction | str | bool

_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Comparison(NamedTuple):
    """Values of different types are neither equal nor ordered."""

    name: str
    relation: str
    type: type[Scalar]
    """Keeps `== 1` apart from `== true`, which Python takes for the same."""
    constant: Scalar
    negated: bool = False

    def holds_for(self, value: Scalar) -> bool:
        holds = type(value) is self.type and _RELATIONS[self.relation](value, self.constant)
        return holds != self.negated


class Junction(NamedTuple):
    every: bool
    """True for `and`, false for `or`."""
    parts: tuple[Formula, ...]


Formula: TypeAlias = Comparison | Junction | bool


def join(every: bool, parts: Iterable[Formula]) -> Formula:
    """A conjunction or a disjunction, flattened, with constant parts worked out."""
    kept: list[Formula] = []
    for part in parts:
        if part is (not every):
            return part
        if isinstance(part, Junction) and part.every == every:
            kept += part.parts
        elif part is not every:
            kept.append(part)
    if len(kept) > 1:
        return Junction(every, tuple(kept))
    return kept[0] if kept else every


def all_of(*parts: Formula) -> Formula:
    return join(True, parts)


def negate(formula: Formula) -> Formula:
    if isinstance(formula, Junction):
        return Junction(not formula.every, tuple(map(negate, formula.parts)))
    if isinstance(formula, Comparison):
        return formula._replace(negated=not formula.negated)
    return not formula


def assign(formula: Formula, name: str, value: Scalar) -> Formula:
    """What is left of a formula once one name has a value."""
    if isinstance(formula, Junction):
        return join(formula.every, (assign(part, name, value) for part in formula.parts))
    if isinstance(formula, Comparison) and formula.name == name:
        return formula.holds_for(value)
    return formula


def comparisons(formula: Formula) -> Iterator[Comparison]:
    if isinstance(formula, Junction):
        for part in formula.parts:
            yield from comparisons(part)
    elif isinstance(formula, Comparison):
        yield formula
