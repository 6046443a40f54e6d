"""Decides whether a formula can hold, and finds values under which it does.

A name is only ever compared with constants, so those constants cut its values into a few ranges
that no comparison can tell apart. Trying one value from each range is therefore exact. A name
ranges over the types that it is compared with; κ ranges over the whole numbers from 0.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Context
from fractions import Fraction
from itertools import count, pairwise

from .formula import KAPPA, Comparison, Formula, Junction, Scalar, assign, comparisons
from .parser import UnknownPredicateError

Valuation = Mapping[str, Scalar]

# Satisfiability is NP-complete even here, so a contrived predicate gets "unknown", not a hang.
_MAX_COMPARISONS_VISITED = 2_000_000


def solve(formula: Formula) -> Valuation | None:
    """Values that satisfy the formula, or None if there are none."""
    return next((values for _, values in outcomes(formula)), None)


def outcomes(given: Formula, *others: Formula) -> Iterator[tuple[tuple[bool, ...], Valuation]]:
    """Each way in which the others can come out while `given` holds, with values that show it."""
    domains = domains_of([given, *others])
    seen: set[tuple[Formula, ...]] = set()
    waiting: list[tuple[tuple[Formula, ...], Valuation]] = [((given, *others), {})]
    effort = 0
    while waiting:
        rests, values = waiting.pop()
        if rests[0] is False or rests in seen:
            continue
        seen.add(rests)
        if not (undecided := [rest for rest in rests if not isinstance(rest, bool)]):
            yield tuple(rest is True for rest in rests[1:]), values
            continue
        name = _most_constrained(undecided[0])
        effort += len(domains[name]) * sum(1 for rest in undecided for _ in comparisons(rest))
        if effort > _MAX_COMPARISONS_VISITED:
            raise UnknownPredicateError("it has too many combinations to decide")
        for value in reversed(domains[name]):
            afters = tuple(assign(rest, name, value) for rest in rests)
            waiting.append((afters, {**values, name: value}))


def domains_of(formulas: Iterable[Formula]) -> dict[str, list[Scalar]]:
    """For each name, one value from each range that these formulas can tell apart."""
    tests: dict[str, list[Comparison]] = defaultdict(list)
    for formula in formulas:
        for comparison in comparisons(formula):
            tests[comparison.name].append(comparison)
    return {name: _samples(name, its_tests) for name, its_tests in tests.items()}


def describe(values: Valuation) -> str:
    pairs = (f"{name} = {spell(value)}" for name, value in sorted(values.items()))
    return ", ".join(pairs) or "every value"


def spell(value: Scalar) -> str:
    if not isinstance(value, Fraction):
        return json.dumps(value, ensure_ascii=False)
    # Decimal constants and their midpoints all have a finite decimal form.
    return f"{Context(prec=2500).divide(value.numerator, value.denominator):f}"


def _most_constrained(formula: Formula) -> str:
    """A name from the smallest part, since that is the soonest to be decided."""
    while isinstance(formula, Junction):
        formula = min(formula.parts, key=lambda p: len(p.parts) if isinstance(p, Junction) else 0)
    assert isinstance(formula, Comparison)
    return formula.name


def _samples(name: str, tests: Collection[Comparison]) -> list[Scalar]:
    numbers = sorted({test.constant for test in tests if isinstance(test.constant, Fraction)})
    if name == KAPPA:
        near = {0, *(math.floor(number) + step for number in numbers for step in (0, 1))}
        return [Fraction(kappa) for kappa in sorted(near) if kappa >= 0]
    samples: list[Scalar] = [*_number_samples(numbers)]
    if texts := sorted({test.constant for test in tests if isinstance(test.constant, str)}):
        others = (f"other{index or ''}" for index in count())
        samples += [*texts, next(other for other in others if other not in texts)]
        if any(test.type is str and test.relation != "==" for test in tests):
            # Nothing comes before "", and nothing between a string and itself plus U+0000.
            samples += ["", *(text + suffix for suffix in ("a", "\0") for text in texts)]
    if any(test.type is bool for test in tests):
        samples += [True, False]
    return samples


def _number_samples(numbers: list[Fraction]) -> list[Fraction]:
    if not numbers:
        return []
    between = (
        min(Fraction(math.floor(low) + 1), (low + high) / 2) for low, high in pairwise(numbers)
    )
    return sorted({*numbers, *between, numbers[0] - 1, numbers[-1] + 1})
