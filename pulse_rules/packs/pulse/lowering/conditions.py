"""Lowers one loop's predicates, and the evaluator's answers, to facts/pulse/predicates.dl."""

from collections import defaultdict
from itertools import combinations_with_replacement
from typing import NamedTuple

from ....analysis.facts import Facts
from ....reading import limits
from ....reading.source import Origin, locate
from ..predicates.formula import KAPPA
from ..predicates.parser import UnknownPredicateError
from ..predicates.questions import Predicate, can_hold, kappa_table, names_in

# Pairs grow quadratically. Conditions past this many go uncompared, which the rules call pending.
_MAX_RIVALS = 200


class _Send(NamedTuple):
    condition: Predicate
    origin: Origin
    connection: int | None


class Conditions:
    def __init__(self, facts: Facts, m: int) -> None:
        self._facts = facts
        self._m = m
        self._requirements: dict[str, tuple[Predicate, Origin]] = {}
        self._sends: dict[tuple[str, str], list[_Send]] = defaultdict(list)

    def add(self, field: str, owner: str, text: str, origin: Origin) -> Predicate:
        enforce_length(text, origin)
        predicate = Predicate(text, about_kappa=field == "requires_kappa")
        answer = can_hold((predicate,))
        self._facts["predicate"].append((self._m, field, owner, text, *answer, origin))
        return predicate

    def add_requirement(self, phase: str, text: str, origin: Origin) -> None:
        self._requirements[phase] = self.add("requires_kappa", phase, text, origin), origin

    def add_send(
        self, phase: str, token: str, text: str, origin: Origin, connection: int | None = None
    ) -> None:
        """A connection, or the trigger of an inner loop, that passes a token on."""
        self._sends[phase, token].append(_Send(Predicate(text), origin, connection))

    def add_branch(self, phase: str, text: str, origin: Origin) -> None:
        enforce_length(text, origin)
        try:
            for name in names_in(text):
                field = "max_kappa" if name == KAPPA else name
                head, _, tail = field.partition(".")
                self._facts["branches_on"].append((self._m, phase, field, tail or head, origin))
        except UnknownPredicateError as error:
            self._facts["unreadable_branch"].append((self._m, phase, text, str(error), origin))

    def finish(self) -> None:
        """Lower the answers that involve several predicates."""
        if self._requirements:
            self._lower_kappa()
        for (phase, token), sends in self._sends.items():
            self._lower_gap(phase, token, sends)
            if len(rivals := [send for send in sends if send.connection is not None]) > 1:
                self._lower_rivals(rivals)

    def _lower_kappa(self) -> None:
        predicates, origins = zip(*self._requirements.values(), strict=True)
        samples, excluded = kappa_table(predicates)
        for rank, kappa in enumerate(samples):
            self._facts["kappa_sample"].append((self._m, rank, kappa, origins[0]))
        for phase, (predicate, origin) in self._requirements.items():
            for rank in excluded.get(predicate, ()):
                self._facts["kappa_excluded"].append((self._m, phase, rank, origin))

    def _lower_gap(self, phase: str, token: str, sends: list[_Send]) -> None:
        given = self._requirements.get(phase, ())[:1]
        outcome, example = can_hold(given, tuple(send.condition for send in sends))
        if outcome == "satisfiable":
            self._facts["condition_gap"].append((self._m, phase, token, example, sends[0].origin))

    def _lower_rivals(self, sends: list[_Send]) -> None:
        for condition, origin, index in sends:
            self._facts["rival_condition"].append((self._m, index, condition.text, origin))
        origins = {send.condition: send.origin for send in sends}
        for first, second in combinations_with_replacement(sorted(origins)[:_MAX_RIVALS], 2):
            outcome, example = can_hold((first, second))
            pair = (self._m, first.text, second.text)
            if outcome == "satisfiable":
                self._facts["conditions_overlap"].append((*pair, example, origins[second]))
            elif outcome == "unsatisfiable":
                self._facts["conditions_exclusive"].append((*pair, origins[second]))


def enforce_length(text: str, origin: Origin) -> None:
    if len(text) > limits.PREDICATE_LENGTH.most:
        raise limits.PREDICATE_LENGTH.exceeded(locate(origin))
