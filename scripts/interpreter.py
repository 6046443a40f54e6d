"""Evaluates rules in plain Python, which on a test's few facts is far quicker than SQL."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from pulse_rules.datalog.builtins import REDUCTIONS, compute, instantiate
from pulse_rules.datalog.strata import Stratum
from pulse_rules.datalog.syntax import (
    Aggregate,
    Assignment,
    Atom,
    Condition,
    Literal,
    Negation,
    Relation,
    Row,
    Rule,
    Value,
    Variable,
)

Bindings = dict[str, Value]


class OutOfStepsError(Exception):
    """A cross product, or a recursion that runs away."""


class Table(frozenset[Row]):
    def __init__(self, *_: object) -> None:
        self._indexes: dict[tuple[int, ...], dict[Row, list[Row]]] = {}

    def having(self, values: Mapping[int, Value | None]) -> Sequence[Row]:
        if (columns := tuple(values)) not in self._indexes:
            index = self._indexes[columns] = defaultdict(list)
            for row in self:
                index[tuple(row[each] for each in columns)].append(row)
        return self._indexes[columns].get(tuple(values.values()), ())


class Interpreter:
    def __init__(
        self, relations: Mapping[str, Relation], tables: Mapping[str, Table], steps: int
    ) -> None:
        self.relations, self.steps = relations, steps
        self.tables = defaultdict(Table, tables)

    def derive(self, stratum: Stratum) -> None:
        """Naive evaluation. What the stratum reads must be there already."""
        is_recursive = any(map(stratum.recursive_atoms, stratum.rules))
        old, new = None, dict.fromkeys(stratum.relations, Table())
        while old != new and (old is None or is_recursive):
            self.tables.update(old := new)
            new = {
                name: self._kept(name, old[name].union(*map(self.heads, stratum.rules_for(name))))
                for name in stratum.relations
            }
        self.tables.update(new)

    def heads(self, rule: Rule) -> set[Row]:
        rows = (instantiate(rule.head, each) for each in self.matches(rule.body))
        return {row for row in rows if len(row) == len(rule.head.terms)}

    def matches(self, body: Sequence[Literal]) -> list[Bindings]:
        found: list[Bindings] = [{}]
        for literal in body:
            groups = self._groups(literal) if found and isinstance(literal, Aggregate) else {}
            found = [more for each in found for more in self._extend(literal, each, groups)]
        return found

    def _kept(self, name: str, rows: Set[Row]) -> Table:
        if keep := self.relations[name].keep:
            return Table({row[:-1]: row for row in sorted(rows, reverse=keep == "min")}.values())
        return Table(rows)

    def _groups(self, aggregate: Aggregate) -> dict[Row, list[Bindings]]:
        groups = defaultdict(list)
        for each in self.matches(aggregate.body):
            groups[tuple(each[key] for key in aggregate.keys)].append(each)
        return groups

    def _extend(
        self, literal: Literal, known: Bindings, groups: Mapping[Row, list[Bindings]]
    ) -> Iterator[Bindings]:
        match literal:
            case Atom():
                yield from self._scan(literal, known)
            case Negation() if next(self._scan(literal.atom, known), None) is None:
                yield known
            case Condition() if compute(literal.test, known):
                yield known
            case Assignment():
                yield from _bind(known, literal.target, compute(literal.value, known))
            case Aggregate() if literal.binds_keys:
                for key, members in groups.items():
                    keyed = known | dict(zip(literal.keys, key, strict=True))
                    yield from self._reduce(literal, keyed, members)
            case Aggregate():
                members = groups.get(tuple(known[key] for key in literal.keys), [])
                yield from self._reduce(literal, known, members)

    def _scan(self, atom: Atom, known: Bindings) -> Iterator[Bindings]:
        terms = dict(enumerate(atom.terms))
        free = {i: t.name for i, t in terms.items() if type(t) is Variable and t.name not in known}
        fixed = {i: compute(term, known) for i, term in terms.items() if i not in free}
        for row in self._spend(self.tables[atom.relation].having(fixed)):
            bound = {name: row[i] for i, name in free.items()}
            if len(bound) == len(free) or all(row[i] == bound[name] for i, name in free.items()):
                yield known | bound

    def _reduce(
        self, aggregate: Aggregate, known: Bindings, members: Sequence[Bindings]
    ) -> Iterator[Bindings]:
        if cutoff := aggregate.cutoff:
            members = [each for each in members if compute(cutoff.test, known | each)]
        values = [aggregate.value and each[aggregate.value.name] for each in self._spend(members)]
        return _bind(known, aggregate.target, REDUCTIONS[aggregate.function].python(values))

    def _spend(self, items: Sequence) -> Sequence:
        self.steps -= len(items)
        if self.steps < 0:
            raise OutOfStepsError
        return items


def _bind(known: Bindings, target: Variable, value: Value | None) -> Iterator[Bindings]:
    if value is not None and known.get(target.name, value) == value:
        yield known | {target.name: value}
