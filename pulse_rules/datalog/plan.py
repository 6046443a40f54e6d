"""Lowers a scheduled rule body to a relational plan that names no SQL dialect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from .syntax import (
    Aggregate,
    Assignment,
    Atom,
    Call,
    Condition,
    Constant,
    Literal,
    Negation,
    Relation,
    Term,
    Variable,
)


class Field(NamedTuple):
    alias: str
    column: str


class Apply(NamedTuple):
    function: str
    arguments: tuple[Expression, ...]


class Reduced(NamedTuple):
    """The result of the Group that has this alias."""

    alias: str
    function: str


Expression: TypeAlias = Field | Constant | Apply | Reduced


class Scan(NamedTuple):
    """A join with one relation. `literal` is the index of its atom in the body.

    A `semi` scan only tests that a matching row exists, and an `anti` scan that none does.
    """

    kind: str
    relation: str
    alias: str
    literal: int
    conditions: tuple[Expression, ...]


class Window(NamedTuple):
    """Limits a Group to the matches whose `variable` compares so with an outer value."""

    variable: str
    operator: str
    outer: Expression


class Group(NamedTuple):
    """A join with a reduction of another plan, matched on those `keys` that have a value."""

    alias: str
    function: str
    value: str | None
    inner: Plan
    keys: Mapping[str, Expression | None]
    binds_keys: bool
    window: Window | None
    may_repeat: bool
    """Whether the inner plan can give one match twice."""


class Plan(NamedTuple):
    joins: Sequence[Scan | Group]
    filters: Sequence[Expression]
    bindings: Mapping[str, Expression]

    def expression(self, term: Term) -> Expression:
        if isinstance(term, Call):
            return Apply(term.function, tuple(map(self.expression, term.arguments)))
        return self.bindings[term.name] if isinstance(term, Variable) else term


def plan_body(
    body: Sequence[Literal], relations: Mapping[str, Relation], *, bind_wildcards: bool = False
) -> Plan:
    """Plan a body. Counting and proofs need `bind_wildcards`: to them, every match differs."""
    planner = _Planner(relations, bind_wildcards)
    for index, literal in enumerate(body):
        planner.add(literal, index)
    return planner.finish()


def key_column(inner: Plan, variable: str) -> str:
    """A Group's column for a variable. Variables differ by case and SQL names do not."""
    return f"v{list(inner.bindings).index(variable)}"


def _equal(left: Expression, right: Expression) -> Apply:
    return Apply("=", (left, right))


class _Planner:
    def __init__(self, relations: Mapping[str, Relation], bind_wildcards: bool) -> None:
        self._relations = relations
        self._bind_wildcards = bind_wildcards
        self._joins: list[Scan | Group] = []
        self._absences: list[Scan] = []
        self._filters: list[Expression] = []
        self._bindings: dict[str, Expression] = {}
        self._plan = Plan(self._joins, self._filters, self._bindings)

    def add(self, literal: Literal, index: int) -> None:
        match literal:
            case Atom():
                self._add_atom(literal, index)
            case Negation():
                scan, _ = self._scan("anti", literal.atom, index)
                self._absences.append(scan)
            case Condition():
                self._filters.append(self._plan.expression(literal.test))
            case Assignment():
                value = self._plan.expression(literal.value)
                self._bind(literal.target, value)
                if isinstance(value, Apply):
                    self._filters.append(Apply("defined", (value,)))
            case Aggregate():
                self._add_aggregate(literal, index)

    def finish(self) -> Plan:
        # Anti joins go last, so that an optimiser is free to reorder the others.
        self._joins += self._absences
        return self._plan

    def _add_atom(self, atom: Atom, index: int) -> None:
        scan, fresh = self._scan("inner", atom, index)
        needed = self._bind_wildcards or not all(Variable(name).is_wildcard for name in fresh)
        if fresh and needed:
            self._bindings.update(fresh)
        # Even as the first, an atom of wildcards alone must not multiply the rows after it.
        elif self._joins or (fresh and not scan.conditions):
            scan = scan._replace(kind="semi")
        self._joins.append(scan)

    def _scan(self, kind: str, atom: Atom, index: int) -> tuple[Scan, dict[str, Expression]]:
        alias = f"{atom.relation}#{index}"
        fresh: dict[str, Expression] = {}
        conditions: list[Expression] = []
        for term, column in zip(atom.terms, self._relations[atom.relation].columns, strict=True):
            field = Field(alias, column.name)
            if not isinstance(term, Variable) or term.name in self._bindings:
                conditions.append(_equal(field, self._plan.expression(term)))
            elif term.name in fresh:
                conditions.append(_equal(field, fresh[term.name]))
            else:
                fresh[term.name] = field
        return Scan(kind, atom.relation, alias, index, tuple(conditions)), fresh

    def _add_aggregate(self, aggregate: Aggregate, index: int) -> None:
        alias = f"{aggregate.function}#{index}"
        inner = plan_body(aggregate.body, self._relations, bind_wildcards=True)
        keys = {name: self._bindings.get(name) for name in aggregate.keys}
        self._bindings |= {
            name: Field(alias, key_column(inner, name)) for name in keys if keys[name] is None
        }
        value = aggregate.value.name if aggregate.value else None
        window = None
        if (cutoff := aggregate.cutoff) is not None:
            window = Window(cutoff.inner.name, cutoff.operator, self._plan.expression(cutoff.outer))
        atoms = (literal for literal in aggregate.body if isinstance(literal, Atom))
        may_repeat = any(self._relations[atom.relation].key is None for atom in atoms)
        self._joins.append(
            Group(
                alias,
                aggregate.function,
                value,
                inner,
                keys,
                aggregate.binds_keys,
                window,
                may_repeat,
            )
        )
        self._bind(aggregate.target, Reduced(alias, aggregate.function))

    def _bind(self, variable: Variable, value: Expression) -> None:
        if variable.name in self._bindings:
            self._filters.append(_equal(self._bindings[variable.name], value))
        else:
            self._bindings[variable.name] = value
