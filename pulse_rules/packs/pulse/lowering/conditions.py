"""Lowers one loop's predicates, and the evaluator's answers, to facts/pulse/predicates.dl."""

from collections import defaultdict

from ....analysis.facts import Facts
from ....reading import limits
from ....reading.source import Origin, locate
from ..predicates.formula import KAPPA
from ..predicates.parser import UnknownPredicateError
from ..predicates.questions import Predicate, can_hold, names_in, terms_in
from ..predicates.valuations import Reader, Readings, Table, tabulate

ELSE = "else"

_NO_CYCLES = Predicate("== 0", about_kappa=True)


class Conditions:
    def __init__(self, facts: Facts, m: int) -> None:
        self._facts = facts
        self._m = m
        # By phase, and only those that are understood.
        self._requirements: dict[str, tuple[Predicate, Origin]] = {}
        self._guards: dict[str, dict[Predicate, Origin]] = defaultdict(dict)
        self._conditions: dict[str, dict[Predicate, Origin]] = defaultdict(dict)

    def add(self, field: str, owner: str, text: str, origin: Origin) -> Predicate | None:
        """None if it is not understood."""
        enforce_length(text, origin)
        predicate = Predicate(text, about_kappa=field == "requires_kappa")
        answer = can_hold((predicate,))
        self._facts["predicate"].append((self._m, field, owner, text, *answer, origin))
        return None if answer.outcome == "unknown" else predicate

    def add_requirement(self, phase: str, text: str, origin: Origin) -> None:
        if predicate := self.add("requires_kappa", phase, text, origin):
            self._requirements[phase] = predicate, origin
            if can_hold((predicate, _NO_CYCLES)).outcome == "unsatisfiable":
                self._facts["refuses_zero"].append((self._m, phase, origin))

    def add_guard(self, phase: str, successor: str, text: str, origin: Origin) -> None:
        text = ELSE if text.strip() == ELSE else text
        self._facts["branch_guard"].append((self._m, phase, successor, text, origin))
        if text != ELSE and (predicate := self.add("guard", phase, text, origin)):
            self._guards[phase].setdefault(predicate, origin)
            self._lower_terms(phase, "guard", "", predicate, origin)

    def add_condition(
        self, field: str, owner: str, phase: str, token: str, text: str, origin: Origin
    ) -> None:
        """That of a connection, or of the trigger of an inner loop, which passes a token on."""
        if predicate := self.add(field, owner, text, origin):
            self._conditions[phase].setdefault(predicate, origin)
            self._lower_terms(phase, field, token, predicate, origin)

    def add_branch(self, phase: str, text: str, origin: Origin) -> None:
        enforce_length(text, origin)
        try:
            for name in names_in(text):
                field = "max_kappa" if name == KAPPA else name
                self._facts["branches_on"].append((self._m, phase, field, _tail(field), origin))
        except UnknownPredicateError as error:
            self._facts["unreadable_branch"].append((self._m, phase, text, str(error), origin))

    def finish(self) -> None:
        """Lower the answers that involve several predicates."""
        if not (self._requirements or self._guards or self._conditions):
            return
        origins = {
            phase: origin
            for phase, predicates in (*self._conditions.items(), *self._guards.items())
            for origin in list(predicates.values())[:1]
        }
        readers = (Reader(tuple(self._guards[p]), tuple(self._conditions[p])) for p in origins)
        requirements = tuple(predicate for predicate, _ in self._requirements.values())
        first, *_ = (*(origin for _, origin in self._requirements.values()), *origins.values())
        if isinstance(table := tabulate(requirements, tuple(readers)), str):
            self._facts["untabulated"].append((self._m, table, first))
            return
        self._lower_valuations(table, first)
        for (phase, origin), readings in zip(origins.items(), table.readings, strict=True):
            self._lower_readings(phase, readings, origin)

    def _lower_terms(
        self, phase: str, field: str, token: str, predicate: Predicate, origin: Origin
    ) -> None:
        for name, value in terms_in(predicate):
            row = (self._m, phase, field, token, name, _tail(name), value, origin)
            self._facts["compares"].append(row)

    def _lower_valuations(self, table: Table, at: Origin) -> None:
        facts, m = self._facts, self._m
        facts["loop_valuation"] += ((m, *each, at) for each in enumerate(table.valuations))
        facts["value_code"] += ((m, *each, at) for each in table.codes)
        facts["value_text"] += ((m, *each, at) for each in table.values)
        facts["kappa_range"] += ((m, *each, at) for each in table.kappas)
        for (phase, (_, origin)), excluded in zip(
            self._requirements.items(), table.excluded, strict=True
        ):
            facts["kappa_excluded"] += ((m, phase, each, origin) for each in excluded)

    def _lower_readings(self, phase: str, readings: Readings, at: Origin) -> None:
        facts, m = self._facts, self._m
        origins = {p.text: o for p, o in (self._conditions[phase] | self._guards[phase]).items()}
        facts["reading"] += ((m, phase, *pair, at) for pair in readings.pairs)
        facts["phase_reads"] += ((m, phase, name, at) for name in readings.guard_names)
        facts["condition_reads"] += ((m, phase, name, at) for name in readings.condition_names)
        for number, (local_values, refuted) in enumerate(readings.cases):
            facts["refuted"] += ((m, phase, number, text, origins[text]) for text in refuted)
            if local_values:
                facts["local_values"].append((m, phase, number, local_values, at))


def _tail(name: str) -> str:
    return name.partition(".")[2] or name


def enforce_length(text: str, origin: Origin) -> None:
    if len(text) > limits.PREDICATE_LENGTH.most:
        raise limits.PREDICATE_LENGTH.exceeded(locate(origin))
