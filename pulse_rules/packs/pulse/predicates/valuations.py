"""Tabulates one loop's predicates: the valuations of a run, and how each comes out under them.

A name that only one phase reads may be *local*. It is then left out of the valuations, and that
phase has a *case* for each way in which its predicates can come out. So twenty independent choices
in a row make forty cases, and not a million valuations.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice, product
from math import prod
from typing import NamedTuple

from .formula import KAPPA, Formula, Scalar, assign, comparisons
from .parser import UnknownPredicateError
from .questions import Predicate, formula_of, names_read
from .solver import Valuation, describe, domains_of, outcomes, spell

MOST_VALUATIONS = MOST_CASES = 4096
FEW_VALUATIONS = 64
"""Up to this many, the names that guards read are never local, which keeps T19 exact."""


class Reader(NamedTuple):
    """The predicates that one phase evaluates."""

    guards: tuple[Predicate, ...]
    conditions: tuple[Predicate, ...]


class Case(NamedTuple):
    local_values: str
    refuted: tuple[str, ...]
    """The texts of the predicates that are false."""


class Readings(NamedTuple):
    cases: Sequence[Case]
    pairs: Sequence[tuple[int, int]]
    """Each valuation, with each case that it leaves possible."""
    guard_names: Sequence[str]
    """Those that the phase's guards read, and that are not local."""
    condition_names: Sequence[str]


class Table(NamedTuple):
    valuations: Sequence[str]
    """Described. Each is numbered by its place, which is the sum of its values' codes."""
    codes: Sequence[tuple[int, str, int]]
    """A valuation, a name, and the code of its value there."""
    values: Sequence[tuple[str, int, str]]
    """A name, a code, and that value described."""
    kappas: Sequence[tuple[int, str, float]]
    """The code of each range of κ, and its least value as text and as a number."""
    excluded: Sequence[Sequence[int]]
    """For each requirement, the valuations that it refuses."""
    readings: Sequence[Readings]
    """For each reader."""


@lru_cache(maxsize=4096)
def tabulate(requirements: tuple[Predicate, ...], readers: tuple[Reader, ...]) -> Table | str:
    """Every predicate must be understood. Past a bound, the result is the reason."""
    lasting, of_guards = _lasting_names(requirements, readers)
    candidates = lasting | of_guards
    everything = [*requirements, *(p for each in readers for p in (*each.guards, *each.conditions))]
    telling = tuple(each for each in everything if not candidates.isdisjoint(names_read([each])))
    if (listed := _listed(requirements, telling, lasting, candidates)) is None:
        return f"its predicates tell over {MOST_VALUATIONS:,} valuations apart"
    table, valuations = listed
    try:
        return table._replace(readings=[_readings(each, valuations) for each in readers])
    except UnknownPredicateError:
        return f"the predicates of one phase can come out in over {MOST_CASES:,} ways"


@lru_cache(maxsize=256)
def _listed(
    requirements: tuple[Predicate, ...],
    telling: tuple[Predicate, ...],
    lasting: frozenset[str],
    candidates: frozenset[str],
) -> tuple[Table, Sequence[Valuation]] | None:
    """A table with no readings yet, and its valuations. `telling` read one of the candidates."""
    domains, codes_of_kappa = _distinct_values(list(map(formula_of, telling)))
    are_few = prod(len(domains[name]) for name in candidates) <= FEW_VALUATIONS
    names = sorted(candidates if are_few else lasting, key=lambda name: (name != KAPPA, name))
    if prod(len(domains[name]) for name in names) > MOST_VALUATIONS:
        return None
    # The first name varies fastest, so κ's codes are 0, 1, 2 and so on.
    rows = product(*(domains[name] for name in reversed(names)))
    valuations = [dict(zip(names, reversed(row), strict=True)) for row in rows]
    codes = list(_codes(names, domains, len(valuations)))
    table = Table(
        valuations=[describe(each) for each in valuations] if names else [],
        codes=codes,
        values=[(name, n, describe({name: valuations[n][name]})) for n, name, c in codes if n == c],
        kappas=codes_of_kappa if KAPPA in names else [],
        excluded=[
            [n for n, values in enumerate(valuations) if not _given(formula_of(each), values)]
            for each in requirements
        ],
        readings=(),
    )
    return table, valuations


def _distinct_values(
    formulas: Sequence[Formula],
) -> tuple[dict[str, list[Scalar]], list[tuple[int, str, float]]]:
    """For each name, one of each lot of values that no comparison tells apart; and κ's ranges."""
    tests = list(dict.fromkeys(each for formula in formulas for each in comparisons(formula)))
    domains, kappas = {}, []
    for name, samples in domains_of(formulas).items():
        its_tests, firsts = [t for t in tests if t.name == name], dict[object, Scalar]()
        for sample in samples:
            answers = tuple(each.holds_for(sample) for each in its_tests)
            firsts.setdefault(answers, sample)
            if name == KAPPA and isinstance(sample, Fraction):
                code = list(firsts).index(answers)
                kappas.append((code, spell(sample), float(min(sample, Fraction(2**63)))))
        domains[name] = list(firsts.values())
    return domains, kappas


def _lasting_names(
    requirements: Iterable[Predicate], readers: Sequence[Reader]
) -> tuple[frozenset[str], frozenset[str]]:
    """Those that are never local, and those that guards read. Other loops may share κ."""
    of_guards = names_read(guard for each in readers for guard in each.guards)
    counts = Counter(
        name for each in readers for name in names_read((*each.guards, *each.conditions))
    )
    shared = {name for name, count in counts.items() if count > 1}
    lasting = shared | names_read(requirements) | (counts.keys() & {KAPPA})
    return frozenset(lasting), frozenset(of_guards)


def _codes(
    names: Sequence[str], domains: Mapping[str, Sequence[Scalar]], count: int
) -> Iterator[tuple[int, str, int]]:
    stride = 1
    for name in names:
        size = len(domains[name])
        yield from ((n, name, n // stride % size * stride) for n in range(count))
        stride *= size


def _readings(reader: Reader, valuations: Sequence[Valuation]) -> Readings:
    """Raises UnknownPredicateError if there are too many cases."""
    predicates = tuple(dict.fromkeys((*reader.guards, *reader.conditions)))
    tracked = sorted(names_read(predicates) & valuations[0].keys())
    numbers: dict[Case, int] = {}
    known: dict[object, list[int]] = {}
    pairs: list[tuple[int, int]] = []
    for number, valuation in enumerate(valuations):
        values = {name: valuation[name] for name in tracked}
        # Python takes 1 and true for one key.
        if (key := repr(values)) not in known:
            cases = _cases(predicates, values) if values else _free_cases(predicates)
            known[key] = [numbers.setdefault(case, len(numbers)) for case in cases]
        pairs += ((number, case) for case in known[key])
        if len(numbers) > MOST_CASES or len(pairs) > 16 * MOST_VALUATIONS:
            raise UnknownPredicateError("too many cases")
    of_guards, of_conditions = (sorted(names_read(each).intersection(tracked)) for each in reader)
    return Readings(list(numbers), pairs, of_guards, of_conditions)


def _cases(predicates: Sequence[Predicate], values: Valuation) -> Iterator[Case]:
    rests = (_given(formula_of(each), values) for each in predicates)
    for held, local in islice(outcomes(True, *rests), MOST_CASES + 1):
        refuted = tuple(
            each.text for each, holds in zip(predicates, held, strict=True) if not holds
        )
        yield Case(describe(local) if local else "", refuted)


@lru_cache(maxsize=256)
def _free_cases(predicates: tuple[Predicate, ...]) -> Sequence[Case]:
    return list(_cases(predicates, {}))


def _given(formula: Formula, values: Valuation) -> Formula:
    for name, value in values.items():
        formula = assign(formula, name, value)
    return formula
