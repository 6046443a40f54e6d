"""Builds the text of a session type, saying once what several alternatives share.

A factor is kept as text, because a tree for a loop of 2,000 phases would be too deep to walk.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Factors: TypeAlias = tuple[str, ...]
"""A sequence. Each factor is a phase, or stands in brackets."""

EMPTY: Factors = ()

# Alternatives that share a part only with some others are grouped, to this depth.
_MAX_DEPTH = 32


class _Choice(str):
    """`(a | b)`, which needs no brackets on its own."""

    choices: Sequence[Factors]


def any_of(choices: Iterable[Factors], depth: int = 0) -> Factors:
    flat = (each for choice in choices for each in _alternatives(choice))
    if len(distinct := list(dict.fromkeys(flat))) == 1:
        return distinct[0]
    if EMPTY in distinct:
        return optional(any_of((each for each in distinct if each), depth))
    if prefix := _shared(distinct):
        return (*distinct[0][:prefix], *any_of((each[prefix:] for each in distinct), depth))
    if suffix := _shared([each[::-1] for each in distinct]):
        return (*any_of((each[:-suffix] for each in distinct), depth), *distinct[0][-suffix:])
    for end in (0, -1) if depth < _MAX_DEPTH else ():
        groups = defaultdict(list)
        for each in distinct:
            groups[each[end]].append(each)
        distinct = [any_of(alike, depth + 1) for alike in groups.values()]
    factor = _Choice(f"({' | '.join(map(spelt, distinct))})")
    factor.choices = distinct
    return (factor,)


def optional(factors: Factors) -> Factors:
    if len(factors) != 1:
        return (f"({spelt(factors)})?",) if factors else EMPTY
    [factor] = factors
    if factor.endswith(("?", "*")):
        return factors
    return (f"{factor[:-1]}*" if factor.endswith("+") else f"{factor}?",)


def side_by_side(branches: Iterable[Factors]) -> Factors:
    """A branch that is the join itself has nothing to show."""
    if len(parts := [each for each in branches if each]) < 2:
        return parts[0] if parts else EMPTY
    return (f"({' ∥ '.join(' · '.join(each) for each in parts)})",)


def spelt(factors: Factors) -> str:
    is_bare_choice = len(factors) == 1 and isinstance(factors[0], _Choice)
    return factors[0][1:-1] if is_bare_choice else " · ".join(factors)


def _alternatives(factors: Factors) -> Sequence[Factors]:
    return (
        factors[0].choices if len(factors) == 1 and isinstance(factors[0], _Choice) else [factors]
    )


def _shared(choices: Sequence[Factors]) -> int:
    """How many factors they all start with."""
    columns = enumerate(zip(*choices, strict=False))
    return next((i for i, each in columns if len(set(each)) > 1), min(map(len, choices)))
