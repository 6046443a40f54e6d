"""Evaluates strata on pyDatalog, which shares no join or recursion code with the SQL engine.

pyDatalog's own negation is unreliable over recursion, and its mutual recursion may never end. So it
is asked for one round of one stratum at a time. Negations, arithmetic, tests and aggregate results
are Python predicates.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any

from pyDatalog import Logic, pyEngine

from ..builtins import REDUCTIONS, compute
from ..model import Limits, Model
from ..safety import bound_by
from ..strata import Stratum
from ..syntax import (
    Aggregate,
    Assignment,
    Atom,
    Call,
    Condition,
    Constant,
    Literal,
    Negation,
    Relation,
    Row,
    Term,
    Value,
    Variable,
    names_of,
)

# Python predicates are registered for the whole process, so their names must never repeat.
_serial_numbers = count()
_ROUND = Variable("Round#")

_PYTHON_TYPES: dict[str, Callable[[Any], Value]] = {
    "int": int,
    "float": float,
    "text": str,
    "bool": bool,
    "list": tuple,
    "set": str,
}


class _RunawayError(Exception):
    pass


class PyDatalogModel(Model):
    @cached_property
    def _facts(self) -> dict[str, set[Row]]:
        return {}

    def _derive(self, stratum: Stratum) -> None:
        earlier = sorted(stratum.reads - set(stratum.relations))
        known = {name: self._facts_of(name) for name in earlier}
        relations = [self.program.relations[name] for name in stratum.relations]
        may_run_away = stratum.invents_values and not relations[0].most
        session = _Session(known, self._limits if may_run_away else None)
        try:
            derived = _fixpoint(stratum, relations, session)
            self._facts |= {each.name: _kept(each, derived[each.name]) for each in relations}
        except _RunawayError as error:
            raise self._runaway(stratum, str(error)) from None
        except (OverflowError, re.error) as error:
            raise self._failure(stratum, str(error)) from None
        finally:
            session.close()
        for relation in relations:
            self.store.load(relation, list(self._facts[relation.name]))

    def _facts_of(self, name: str) -> set[Row]:
        if not self.size(name):
            return set()
        if name in self._prepared:
            return set(self.rows(name))
        relation = self.program.relations[name]
        rows: Iterable[Any] = self._inputs[name] if relation.is_input else self._facts[name]
        conversions = [_PYTHON_TYPES[self.program.bases[each.type]] for each in relation.columns]
        return {
            tuple(convert(value) for convert, value in zip(conversions, row, strict=False))
            for row in rows
        }


def _fixpoint(
    stratum: Stratum, relations: Sequence[Relation], session: "_Session"
) -> dict[str, set[Row]]:
    """Semi-naive. `NAME#new` has what a round derives, and `NAME#delta` what it starts from."""
    for rule in stratum.rules:
        head = rule.head._replace(relation=f"{rule.head.relation}#new")
        if not (recursive := stratum.recursive_atoms(rule)):
            session.define(head._replace(terms=(Constant(0), *head.terms)), rule.body)
        for index, atom in recursive.items():
            delta = Atom(f"{atom.relation}#delta", (_ROUND, *atom.terms), atom.position)
            body = list(rule.body)
            body[index] = delta
            if not any(isinstance(term, Call) for term in atom.terms):
                body.insert(0, body.pop(index))
            session.define(head._replace(terms=(_ROUND, *head.terms)), body)
    derived: dict[str, set[Row]] = {each.name: set() for each in relations}
    for name, width in ((each.name, len(each.columns)) for each in relations):
        for suffix, extra in (("", 0), ("#new", 1), ("#delta", 1)):
            session.declare(name + suffix, width + extra)
    is_recursive = any(map(stratum.recursive_atoms, stratum.rules))
    most = relations[0].most
    for number in count():
        fresh = {
            each.name: set(session.ask(f"{each.name}#new", len(each.columns), number))
            - derived[each.name]
            for each in relations
        }
        for name, rows in fresh.items():
            derived[name] |= rows
            sizes = Counter(row[0] for row in derived[name]) if most else {}
            for row in rows if is_recursive else ():
                if most and sizes[row[0]] > most:
                    continue
                session.add(name, row)
                session.add(f"{name}#delta", (number + 1, *row))
        if not (is_recursive and any(fresh.values())):
            break
    return derived


def _kept(relation: Relation, rows: Iterable[Row]) -> set[Row]:
    if relation.keep is None:
        return set(rows)
    ordered = sorted(rows, reverse=relation.keep == "min")
    return set({row[:-1]: row for row in ordered}.values())


class _Session:
    """One pyDatalog database, holding the facts that a stratum reads and then its rules."""

    def __init__(self, known: dict[str, set[Row]], limits: Limits | None) -> None:
        Logic()
        self._known = known
        self._asserted: set[str] = set()
        self._resolvers: list[str] = []
        self._computed = self._characters = 0
        self._limits = limits

    def close(self) -> None:
        for key in self._resolvers:
            del pyEngine.Python_resolvers[key]
        Logic()

    def define(self, head: Atom, body: Sequence[Literal]) -> None:
        goals = [goal for literal in body for goal in self._goals(literal)]
        pyEngine.assert_(pyEngine.Clause(_literal(head.relation, head.terms), goals))

    def declare(self, name: str, arity: int) -> None:
        """pyDatalog refuses a predicate with no clause, so give it one that no goal matches."""
        never = pyEngine.Literal(f"r_{name}", [pyEngine.Const(1)] * (arity + 1))
        pyEngine.assert_(pyEngine.Clause(never, []))

    def add(self, name: str, row: Row) -> None:
        pyEngine.assert_(pyEngine.Clause(_literal(name, list(map(Constant, row))), []))

    def ask(self, name: str, arity: int, *given: Value) -> list[Row]:
        """The other columns of the facts that start with these values."""
        terms: list[Term] = [*map(Constant, given), *(Variable(f"V{i}") for i in range(arity))]
        answers = _literal(name, terms).ask()
        # A goal with no variable that holds has the answer True.
        return [()] if answers is True else [answer[1 + len(given) :] for answer in answers]

    def _goals(self, literal: Literal) -> Iterator[Any]:
        match literal:
            case Atom():
                yield from self._atom_goals(literal)
            case Negation() if self._known[literal.atom.relation]:
                yield self._absence(literal.atom)
            case Condition():
                yield self._computation(literal.test, Constant(True))
            case Assignment():
                yield self._computation(literal.value, literal.target)
            case Aggregate():
                yield from self._reduction(literal)

    def _atom_goals(self, atom: Atom) -> Iterator[Any]:
        terms = list(atom.terms)
        for index, term in enumerate(terms):
            if isinstance(term, Call):
                terms[index] = Variable(f"Computed{next(_serial_numbers)}")
                yield self._computation(term, terms[index])
        self._assert_facts(atom.relation, len(terms))
        yield _literal(atom.relation, terms)

    def _absence(self, atom: Atom) -> Any:
        terms = {
            index: term
            for index, term in enumerate(atom.terms)
            if not (isinstance(term, Variable) and term.is_wildcard)
        }
        present = {tuple(row[index] for index in terms) for row in self._known[atom.relation]}
        names = sorted(names_of(terms.values()))

        def is_absent(*values: Value) -> bool:
            bindings = dict(zip(names, values, strict=True))
            row = tuple(compute(term, bindings) for term in terms.values())
            return None not in row and row not in present

        return self._function(is_absent, names, Constant(True))

    def _assert_facts(self, name: str, arity: int) -> None:
        if name in self._known and name not in self._asserted:
            self._asserted.add(name)
            for row in self._known[name]:
                self.add(name, row)
            if not self._known[name]:
                self.declare(name, arity)

    def _computation(self, term: Term, result: Term) -> Any:
        names = sorted(names_of([term]))

        def evaluate(*values: Value) -> Value | None:
            value = compute(term, dict(zip(names, values, strict=True)))
            if self._limits and not isinstance(result, Constant):
                self._count(value, self._limits)
            return value

        return self._function(evaluate, names, result)

    def _count(self, computed: Value | None, limits: Limits) -> None:
        self._computed += 1
        self._characters += len(computed) if isinstance(computed, str) else 0
        if self._computed > limits.facts:
            raise _RunawayError(f"{limits.facts:,} facts")
        if self._characters > limits.characters:
            raise _RunawayError(f"{limits.characters:,} characters")

    def _reduction(self, aggregate: Aggregate) -> Iterator[Any]:
        names = sorted(bound_by(aggregate.body))
        helper = f"matches#{next(_serial_numbers)}"
        self.define(Atom(helper, tuple(map(Variable, names)), aggregate.position), aggregate.body)
        groups: dict[Row, list[dict[str, Value]]] = defaultdict(list)
        for row in self.ask(helper, len(names)):
            match = dict(zip(names, row, strict=True))
            groups[tuple(match[key] for key in aggregate.keys)].append(match)
        if aggregate.binds_keys:
            self._known[f"keys of {helper}"] = set(groups)
            keys = Atom(
                f"keys of {helper}", tuple(map(Variable, aggregate.keys)), aggregate.position
            )
            yield from self._atom_goals(keys)
        given = sorted(names_of(aggregate.outer_terms))

        def reduce(*values: Value) -> Any:
            outer = dict(zip(given, values, strict=True))
            matches = groups[tuple(outer[key] for key in aggregate.keys)]
            if cutoff := aggregate.cutoff:
                matches = [match for match in matches if compute(cutoff.test, outer | match)]
            reduced = [match[aggregate.value.name] if aggregate.value else 1 for match in matches]
            return REDUCTIONS[aggregate.function].python(reduced)

        yield self._function(reduce, given, aggregate.target)

    def _function(
        self, function: Callable[..., Value | None], inputs: Sequence[str], result: Term
    ) -> Any:
        """A goal that holds when `result` is the function's value."""

        def answers(*terms: Any) -> Iterator[tuple[Any, ...]]:
            if (value := function(*(term.id for term in terms[1:-1]))) is not None:
                yield (*terms[:-1], pyEngine.Const(value))

        name = f"function#{next(_serial_numbers)}"
        self._resolvers.append(f"r_{name}/{len(inputs) + 2}")
        pyEngine.Python_resolvers[self._resolvers[-1]] = answers
        return _literal(name, [*map(Variable, inputs), result])


def _literal(name: str, terms: Sequence[Term]) -> Any:
    """A pyDatalog literal. A constant first column lets a relation have no columns of its own."""
    arguments = [pyEngine.Const(0)]
    for term in terms:
        if isinstance(term, Variable):
            arguments.append(pyEngine.Var(term.name))
        else:
            arguments.append(pyEngine.Const(compute(term, {})))
    return pyEngine.Literal(f"r_{name}", arguments)
