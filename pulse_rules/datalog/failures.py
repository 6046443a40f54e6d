"""Explains why a fact does not hold, by the attempt to derive it that comes nearest.

An attempt takes a rule whose head fits, and keeps as many of its literals as can hold together.
The nearest has the fewest that fail, then has some that hold, and then fails at the literal that
says most about the fact.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from .builtins import compute
from .errors import DatalogError
from .matching import Bindings, Matcher
from .model import Model
from .syntax import Atom, Constant, Literal, Rule, Value, Variable, names_of, terms_of

_MOST_MATCHES = 200
# After this many, a chain of attempts stops going round its recursion and names a direct remedy.
_LONGEST_CHAIN = 200


class Pattern(NamedTuple):
    """Facts of one relation. None matches any value."""

    relation: str
    values: tuple[Value | None, ...]

    def covers(self, other: "Pattern") -> bool:
        pairs = zip(self.values, other.values, strict=True)
        return self.relation == other.relation and all(own in (None, its) for own, its in pairs)


class Attempt(NamedTuple):
    goal: Pattern
    rule: Rule
    held: tuple[Literal, ...]
    failed: tuple[Literal, ...]
    """A literal that is in neither needs a value from one that failed."""
    bindings: Bindings
    """One way in which `held` holds."""
    choices: Mapping[str, Sequence[Value]]
    """The first failed atom's variables for which no value would do, with those that were tried."""
    lacks: Pattern | None
    """The facts that would mend that atom, if there is none like them."""


def pattern_of(atom: Atom, bindings: Bindings) -> Pattern:
    known = (names_of([term]) <= bindings.keys() for term in atom.terms)
    values = (compute(t, bindings) if ok else None for t, ok in zip(atom.terms, known, strict=True))
    return Pattern(atom.relation, tuple(values))


class Failures:
    def __init__(
        self, model: Model, lookups: Collection[str] = (), fixed_types: Collection[str] = ()
    ) -> None:
        """`lookups` are blamed only if they fail alone. A value of `fixed_types` is never open."""
        self._model, self._program = model, model.program
        self._lookups, self._fixed_types = lookups, fixed_types
        self._on_path: set[Pattern] = set()

    def chain(self, goal: Pattern) -> Iterator[list[Attempt]]:
        """The attempts at the goal; then those at what the nearest one lacks, and so on down."""
        wanted: Pattern | None = goal
        while wanted and wanted not in self._on_path and (attempts := self.attempts(wanted)):
            self._on_path.add(wanted)
            yield attempts
            wanted = attempts[0].lacks
        self._on_path.clear()

    def attempts(self, goal: Pattern) -> list[Attempt]:
        """One for each rule that could yield such a fact, the nearest first."""
        if goal.relation not in self._program.stratum_of:
            return []
        fitting = (
            (rule, _unify(rule.head, goal)) for rule in self._program.rules_for(goal.relation)
        )
        found = [self._attempt(goal, rule, given) for rule, given in fitting if given is not None]
        return sorted(found, key=self._distance)

    def _distance(self, attempt: Attempt) -> tuple[int, ...]:
        given = _unify(attempt.rule.head, attempt.goal) or {}
        about = names_of(terms_of(attempt.failed[0])) & given.keys() if attempt.failed else ()
        return (self._is_circular(attempt), len(attempt.failed), not attempt.held, -len(about))

    def _is_circular(self, attempt: Attempt) -> bool:
        if (lacks := attempt.lacks) is None:
            return False
        own = self._program.stratum_of[attempt.goal.relation].relations
        is_endless = len(self._on_path) >= _LONGEST_CHAIN and lacks.relation in own
        return is_endless or any(each.covers(lacks) for each in (attempt.goal, *self._on_path))

    def _attempt(self, goal: Pattern, rule: Rule, given: Bindings) -> Attempt:
        """Blames a recursive premise if it can, since that leads to the root of the trouble."""
        attempt = self._in_order(goal, rule, given, recursion_first=False)
        if self._is_circular(attempt):
            return self._in_order(goal, rule, given, recursion_first=True)
        return attempt

    def _in_order(
        self, goal: Pattern, rule: Rule, given: Bindings, *, recursion_first: bool
    ) -> Attempt:
        own = self._program.stratum_of[goal.relation].relations

        def turn(literal: Literal) -> tuple[bool, ...]:
            if not isinstance(literal, Atom):
                return (True,)
            is_recursive = literal.relation in own
            is_lookup = literal.relation in self._lookups
            is_unrelated = names_of(literal.terms).isdisjoint(given)
            return (False, not is_lookup, is_recursive != recursion_first, is_unrelated)

        order = sorted(rule.body, key=lambda literal: (turn(literal), literal.position))
        matcher = Matcher(self._model, given, self._program.types_in(rule))
        held, failed = _split(matcher, order)
        # A literal that was kept early may be the one thing that makes several others fail.
        for suspect in reversed(held) if len(failed) > 1 else ():
            other = _split(matcher, [*(each for each in order if each is not suspect), suspect])
            if len(other[1]) < len(failed):
                held, failed = other
        matches = matcher.matches(held, _MOST_MATCHES)
        attempt = Attempt(goal, rule, tuple(held), tuple(failed), matches[0], {}, None)
        if failed and isinstance(failed[0], Atom):
            return self._with_lack(attempt, failed[0], given, matches)
        return attempt

    def _with_lack(
        self, attempt: Attempt, atom: Atom, given: Bindings, matches: Sequence[Bindings]
    ) -> Attempt:
        types, first = self._program.types_in(attempt.rule), matches[0]
        loose = {name for name in names_of(atom.terms) & first.keys() if name not in given}
        loose -= {name for name in loose if types[name] in self._fixed_types}
        fixed = {name: first[name] for name in names_of(atom.terms) & first.keys() - loose}
        alike = [match for match in matches if fixed.items() <= match.items()]
        choices = {name: list(dict.fromkeys(m[name] for m in alike)) for name in sorted(loose)}
        # To follow one value round a recursion would wander, where no value at all would do.
        is_recursive = atom.relation in self._program.stratum_of[attempt.goal.relation].relations
        if any(is_recursive or len(values) > 1 for values in choices.values()):
            general = attempt._replace(choices=choices, lacks=pattern_of(atom, fixed))
            if self._is_absent(general.lacks) and not self._is_circular(general):
                return general
        each = (attempt._replace(bindings=m, lacks=pattern_of(atom, m)) for m in matches)
        chosen = min(each, key=self._is_circular)
        # A pattern cannot say that two columns must be equal.
        return chosen if self._is_absent(chosen.lacks) else attempt

    def _is_absent(self, pattern: Pattern | None) -> bool:
        assert pattern is not None
        relation = self._program.relations[pattern.relation]
        types = {f"V{index}": column.type for index, column in enumerate(relation.columns)}
        given = {name: v for name, v in zip(types, pattern.values, strict=True) if v is not None}
        atom = Atom(relation.name, tuple(map(Variable, types)), relation.position)
        return not Matcher(self._model, given, types).holds([atom])


def _unify(head: Atom, pattern: Pattern) -> dict[str, Value] | None:
    given: dict[str, Value] = {}
    for term, value in zip(head.terms, pattern.values, strict=True):
        if value is None:
            continue
        assert isinstance(term, Constant | Variable)
        found = term.value if isinstance(term, Constant) else given.setdefault(term.name, value)
        if found != value:
            return None
    return given


def _split(matcher: Matcher, order: Sequence[Literal]) -> tuple[list[Literal], list[Literal]]:
    """Keeps each literal in turn if it can hold with those kept so far."""
    held: list[Literal] = []
    failed: list[Literal] = []
    waiting = list(order)
    while verdict := _next_verdict(matcher, held, waiting):
        index, holds = verdict
        (held if holds else failed).append(waiting.pop(index))
    return held, failed


def _next_verdict(
    matcher: Matcher, held: Sequence[Literal], waiting: Sequence[Literal]
) -> tuple[int, bool] | None:
    for index, literal in enumerate(waiting):
        try:
            return index, matcher.holds([*held, literal])
        except DatalogError as error:
            if error.kind != "unsafe":
                raise
    return None
