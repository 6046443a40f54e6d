"""Checks the types in rules, and infers the columns of relations that have no declaration."""

import re
from collections.abc import Iterable, Mapping, Sequence

from .builtins import FUNCTIONS, REDUCTIONS, type_of_value
from .errors import DatalogError, Position, unknown_name
from .syntax import (
    Aggregate,
    Assignment,
    Atom,
    Call,
    Column,
    Condition,
    Constant,
    Literal,
    Negation,
    Relation,
    Rule,
    Term,
    Variable,
    atoms_of,
    names_of,
)

_NUMERIC = {"int", "float"}


def infer_relations(
    rules: Sequence[Rule], declared: Mapping[str, Relation], bases: Mapping[str, str]
) -> dict[str, Relation]:
    """Every relation: an undeclared one takes its columns from its first rule that can be typed."""
    known = {*declared, *(rule.head.relation for rule in rules)}
    for rule in rules:
        for atom, _ in atoms_of(rule.body):
            if atom.relation not in known:
                raise unknown_name("relation", atom.relation, known, atom.position)

    relations = dict(declared)
    while waiting := [rule for rule in rules if rule.head.relation not in relations]:
        before = len(relations)
        for rule in waiting:
            if all(atom.relation in relations for atom, _ in atoms_of(rule.body)):
                scope = _Scope(relations, bases)
                scope.check_body(rule.body)
                relations.setdefault(rule.head.relation, scope.relation_of(rule.head))
        if len(relations) == before:
            head = waiting[0].head
            message = f"the columns of `{head.relation}` cannot be inferred; declare it with .decl"
            raise DatalogError("type", head.position, message)
    return relations


def variable_types(
    rule: Rule, relations: Mapping[str, Relation], bases: Mapping[str, str]
) -> dict[str, str]:
    """The type of each variable of a scheduled rule. Raises if the rule is ill typed."""
    scope = _Scope(relations, bases)
    scope.check_body(rule.body)
    scope.check_atom(rule.head)
    return scope.variables


def snake_case(variable: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", variable).replace("#", "").lower()


class _Scope:
    def __init__(self, relations: Mapping[str, Relation], bases: Mapping[str, str]) -> None:
        self._relations = relations
        self._bases = bases
        self.variables: dict[str, str] = {}

    def check_body(self, body: Iterable[Literal]) -> None:
        for literal in body:
            match literal:
                case Atom():
                    self.check_atom(literal)
                case Negation():
                    self.check_atom(literal.atom)
                case Condition():
                    if self._type_of(literal.test, literal.position) != "bool":
                        message = f"`{literal.test.function}` is not a test; compare its result"
                        raise DatalogError("type", literal.position, message)
                case Assignment():
                    found = self._type_of(literal.value, literal.position)
                    self.variables[literal.target.name] = found
                case Aggregate():
                    self._check_aggregate(literal)

    def check_atom(self, atom: Atom) -> None:
        columns = self._relations[atom.relation].columns
        if len(atom.terms) != len(columns):
            shape = f"{atom.relation}({', '.join(column.name for column in columns)})"
            message = f"`{shape}` has {len(columns)} columns, but is given {len(atom.terms)}"
            raise DatalogError("arity", atom.position, message)
        for term, column in zip(atom.terms, columns, strict=True):
            place = f"column `{column.name}` of `{atom.relation}`"
            self._expect(term, column.type, place, atom.position)

    def relation_of(self, head: Atom) -> Relation:
        columns: dict[str, Column] = {}
        for index, term in enumerate(head.terms, 1):
            name = snake_case(term.name) if isinstance(term, Variable) else f"column{index}"
            while name in columns:
                name += "_"
            columns[name] = Column(name, self._type_of(term, head.position))
        return Relation(head.relation, tuple(columns.values()), head.position)

    def _expect(self, term: Term, wanted: str, place: str, position: Position) -> None:
        if isinstance(term, Variable):
            self.variables.setdefault(term.name, wanted)
        found = self._type_of(term, position)
        if found != wanted and not self._adapts(term, wanted):
            subject = f"`{term.name}`" if isinstance(term, Variable) else "the value"
            message = f"{place} is {wanted}, but {subject} is {found}"
            raise DatalogError("type", position, message.replace("Column#", "column "))

    def _adapts(self, term: Term, wanted: str) -> bool:
        """A constant may stand in a named type of its own kind, and an int constant for a float."""
        if not isinstance(term, Constant):
            return False
        found, base = type_of_value(term.value), self._bases[wanted]
        return found == base or (found, base) == ("int", "float")

    def _type_of(self, term: Term, position: Position) -> str:
        if isinstance(term, Constant):
            return type_of_value(term.value)
        if isinstance(term, Variable):
            return self.variables[term.name]
        return self._type_of_call(term, position)

    def _type_of_call(self, call: Call, position: Position) -> str:
        if (function := FUNCTIONS.get(call.function)) is None:
            raise unknown_name("function", call.function, FUNCTIONS, position)
        if len(call.arguments) != len(function.parameters):
            message = f"`{call.function}` takes ({', '.join(function.parameters)})"
            raise DatalogError("arity", position, message)
        found = [self._type_of(argument, position) for argument in call.arguments]
        if function.parameters[0] == "any":
            left, right = call.arguments
            fits = (
                found[0] == found[1]
                or set(found) <= _NUMERIC
                or self._adapts(left, found[1])
                or self._adapts(right, found[0])
            )
        else:
            fits = all(map(self._accepts, function.parameters, found))
        if not fits:
            message = f"`{call.function}` does not apply to {' and '.join(found)}"
            raise DatalogError("type", position, message)
        if function.result == "number":
            return "float" if "float" in found else "int"
        return function.result

    def _accepts(self, parameter: str, found: str) -> bool:
        if parameter == "number":
            return found in _NUMERIC
        return parameter in ("any", self._bases[found])

    def _check_aggregate(self, aggregate: Aggregate) -> None:
        name, position = aggregate.function, aggregate.position
        if (reduction := REDUCTIONS.get(name)) is None:
            raise unknown_name("aggregate", name, REDUCTIONS, position)
        if (reduction.parameter is None) != (aggregate.value is None):
            form = name if reduction.parameter is None else f"{name} X"
            raise DatalogError("syntax", position, f"write this aggregate as `{form} : {{ ... }}`")
        inner = _Scope(self._relations, self._bases)
        given = () if aggregate.binds_keys else names_of(aggregate.outer_terms)
        inner.variables = {key: self.variables[key] for key in given}
        inner.check_body(aggregate.body)
        self.variables |= {key: inner.variables[key] for key in aggregate.keys}
        if aggregate.cutoff:
            inner.check_body([Condition(aggregate.cutoff.test, position)])
        result = reduction.result
        if aggregate.value is not None and reduction.parameter is not None:
            found = inner.variables[aggregate.value.name]
            if not self._accepts(reduction.parameter, found):
                raise DatalogError("type", position, f"`{name}` does not apply to {found}")
            result = found if result == "same" else result
        self._expect(aggregate.target, result, f"this `{name}`", position)
