"""Finds the ways in which part of a rule's body holds, in a model that is already evaluated."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from . import sql
from .errors import Position
from .model import Model
from .plan import Scan, plan_body
from .safety import schedule
from .syntax import (
    Aggregate,
    Assignment,
    Atom,
    Call,
    Column,
    Condition,
    Literal,
    Relation,
    Value,
    Variable,
    atoms_of,
)

Bindings: TypeAlias = Mapping[str, Value]

_GIVEN, _NOWHERE = "#given", Position("", 0, 0)
# Part of a body may be a cross product, which is too large to sort.
_MOST_SORTED = 100_000


class Matcher:
    """Matches literals under given values. Only the newest Matcher of a model may be used."""

    def __init__(self, model: Model, given: Bindings, types: Mapping[str, str]) -> None:
        columns = tuple(Column(f"v{index}", types[name]) for index, name in enumerate(given))
        relation = Relation(_GIVEN, columns, _NOWHERE)
        model.store.load(relation, [tuple(given.values())])
        self._model = model
        self._relations = {**model.program.relations, _GIVEN: relation}
        self._start = Atom(_GIVEN, tuple(map(Variable, given)), _NOWHERE)

    def holds(self, literals: Sequence[Literal]) -> bool:
        """Raises DatalogError if they use a variable that none of them binds."""
        _, query, reads = self._query(literals)
        return bool(self._model.store.run(f"{query} LIMIT 1", reads))

    def matches(self, literals: Sequence[Literal], most: int) -> list[Bindings]:
        """The least few, with a value for each `_` in a positive atom too."""
        names, query, reads = self._query(literals)
        least = f"SELECT DISTINCT * FROM ({query} LIMIT {_MOST_SORTED}) ORDER BY ALL LIMIT {most}"
        return [
            dict(zip(names, row, strict=False)) for row in self._model.store.fetch(least, reads)
        ]

    def _query(self, literals: Sequence[Literal]) -> tuple[list[str], str, list[str]]:
        # An aggregate that binds its own keys can do so only before any of them is given.
        first = [each for each in literals if isinstance(each, Aggregate) and each.binds_keys]
        rest = (_unscheduled(each) for each in literals if each not in first)
        body = schedule([self._start, *rest], first)
        plan = plan_body(body, self._relations, bind_wildcards=True)

        def table_of(scan: Scan) -> str | None:
            return sql.quote(_GIVEN) if scan.relation == _GIVEN else self._model.table_for(scan)

        outputs = (f"{sql.expression(e)} AS v{i}" for i, e in enumerate(plan.bindings.values()))
        reads = [atom.relation for atom, _ in atoms_of(body)]
        return list(plan.bindings), sql.select(plan, outputs, table_of), reads


def _unscheduled(literal: Literal) -> Literal:
    if isinstance(literal, Assignment):
        return Condition(Call("=", (literal.target, literal.value)), literal.position)
    return literal
