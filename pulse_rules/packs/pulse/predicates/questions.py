"""What lowering asks about predicate text. A corpus repeats its questions, so they are cached."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from .formula import KAPPA, Formula, all_of, comparisons, negate
from .parser import KAPPA_NAMES, NAME, UnknownPredicateError, parse
from .solver import describe, outcomes, solve

_remember = lru_cache(maxsize=8192)


class Predicate(NamedTuple):
    """An empty `text` always holds. `about_kappa` lets a comparison leave out its left side."""

    text: str
    about_kappa: bool = False


class Answer(NamedTuple):
    outcome: Literal["satisfiable", "unsatisfiable", "unknown"]
    detail: str = ""
    """Values under which it holds, or why that is unknown."""


@_remember
def can_hold(holding: tuple[Predicate, ...], failing: tuple[Predicate, ...] = ()) -> Answer:
    """Whether some values satisfy all of `holding` and none of `failing`.

    `a` and `b` are exclusive if `(a, b)` cannot hold; `a` implies `b` if `(a,), (b,)` cannot.
    """
    try:
        parts = [*map(formula_of, holding), *(negate(formula_of(each)) for each in failing)]
        values = solve(all_of(*parts))
    except UnknownPredicateError as error:
        return Answer("unknown", str(error))
    return Answer("unsatisfiable") if values is None else Answer("satisfiable", describe(values))


class Case(NamedTuple):
    example: str
    holds: dict[Predicate, bool]


def cases_of(given: Predicate, others: Iterable[Predicate], most: int) -> list[Case] | None:
    """Each way in which those of `others` that are understood can come out while `given` holds.

    None if `given` is not understood, or if there are more than `most` ways.
    """
    known = [each for each in dict.fromkeys(others) if can_hold((each,)).outcome != "unknown"]
    try:
        found = list(islice(outcomes(formula_of(given), *map(formula_of, known)), most + 1))
    except UnknownPredicateError:
        return None
    if len(found) > most:
        return None
    return [Case(describe(values), dict(zip(known, held, strict=True))) for held, values in found]


def names_in(text: str) -> Iterable[str]:
    """The names that a bare name or a predicate reads. Raises UnknownPredicateError."""
    if re.fullmatch(NAME, name := text.strip()):
        return [KAPPA if name in KAPPA_NAMES else name]
    return sorted({comparison.name for comparison in comparisons(parse(text))})


@_remember
def formula_of(predicate: Predicate) -> Formula:
    if not predicate.text.strip():
        return True
    formula = parse(predicate.text, implied=KAPPA if predicate.about_kappa else None)
    names = {comparison.name for comparison in comparisons(formula)}
    if predicate.about_kappa and names and KAPPA not in names:
        raise UnknownPredicateError(f"it is about `{min(names)}`, not about κ")
    return formula


@_remember
def terms_in(predicate: Predicate) -> list[tuple[str, str]]:
    """Each name but κ that it reads, with each text that it tests the name for, or else ""."""
    terms = (
        (each.name, each.constant if (each.relation, each.type) == ("==", str) else "")
        for each in comparisons(formula_of(predicate))
        if each.name != KAPPA
    )
    return sorted({(name, str(text)) for name, text in terms})


def names_read(predicates: Iterable[Predicate]) -> set[str]:
    """They must be understood."""
    return {each.name for predicate in predicates for each in comparisons(formula_of(predicate))}
