"""The rules with one body literal dropped, and whether a model would come out otherwise for it."""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from hashlib import blake2b
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from pulse_rules.analysis.rulebook import (
    Rulebook,
    check_finding,
    finding_annotation,
    is_finding,
    parse_all,
)
from pulse_rules.datalog.errors import DatalogError, Position
from pulse_rules.datalog.model import Model
from pulse_rules.datalog.printing import show_literal
from pulse_rules.datalog.program import Program
from pulse_rules.datalog.proofs import first_atom
from pulse_rules.datalog.safety import make_safe
from pulse_rules.datalog.scopes import link
from pulse_rules.datalog.strata import Stratum
from pulse_rules.datalog.syntax import Aggregate, Atom, Literal, Rule
from pulse_rules.packs.registry import find_pack

from .interpreter import Bindings, Interpreter, OutOfStepsError, Table

MOST_STEPS = 60_000


class Mutant(NamedTuple):
    key: str
    """The same for as long as its rule's text is."""
    position: Position
    dropped: str
    original: Rule
    rule: Rule | None
    """None if the language refuses it, so that every test fails."""
    places_a_finding: bool

    def __str__(self) -> str:
        return f"{self.position}: {self.original.head.name} without {self.dropped}"


def mutants_of(pack: str, rulebook: Rulebook) -> Iterator[Mutant]:
    texts = {name: path.read_text("utf-8") for name, path in find_pack(pack).rule_files().items()}
    trails = _trails(rulebook.program)
    statements = link(parse_all(texts), is_finding).statements
    for written in (each for each in statements if isinstance(each, Rule)):
        rules = rulebook.program.rules_for(written.head.relation)
        original = next(each for each in rules if each.position == written.position)
        for number, (literal, body) in enumerate(_without_one(written.body)):
            name = f"{written.position.path} {' '.join(written.text.split())} {number}"
            mutated = written._replace(body=body, annotations=original.annotations, unguarded=None)
            yield Mutant(
                key=blake2b(name.encode(), digest_size=8).hexdigest(),
                position=literal.position,
                dropped=show_literal(literal, {}),
                original=original,
                rule=_accepted(mutated, rulebook.program),
                places_a_finding=literal in _placing(written, trails),
            )


def _trails(program: Program) -> set[str]:
    rules = (rule for stratum in program.strata for rule in stratum.rules)
    return {rule.head.relation for rule in rules if rule.annotation("visit")}


def _placing(rule: Rule, trails: Set[str]) -> list[Atom]:
    """The atoms that give a finding its place, its related places or its run."""
    atoms = (each for each in rule.body if isinstance(each, Atom))
    return [a for a in atoms if a.label or a.relation in trails or a == first_atom(rule)]


def _without_one(body: tuple[Literal, ...]) -> Iterator[tuple[Literal, tuple[Literal, ...]]]:
    for index, literal in enumerate(body):
        before, after = body[:index], body[index + 1 :]
        yield literal, before + after
        if isinstance(literal, Aggregate) and len(literal.body) > 1:
            for inner, rest in _without_one(literal.body):
                yield inner, (*before, literal._replace(body=rest), *after)


def _accepted(rule: Rule, program: Program) -> Rule | None:
    try:
        program.types_in(rule := make_safe(rule))
        if finding_annotation(rule):
            check_finding(rule, program)
    except DatalogError:
        return None
    return rule


def with_mutant(program: Program, mutant: Mutant) -> Program:
    """To drop a literal adds no dependency, so the strata still stand."""
    old = program.stratum_of[mutant.original.head.relation]
    new = _mutated(old, mutant)
    return program._replace(
        strata=[new if each is old else each for each in program.strata],
        stratum_of={**program.stratum_of, **dict.fromkeys(old.relations, new)},
    )


def _mutated(stratum: Stratum, mutant: Mutant) -> Stratum:
    rules = (mutant.rule if rule is mutant.original else rule for rule in stratum.rules)
    return stratum._replace(rules=tuple(filter(None, rules)))


class Probe:
    """Guesses whether a mutant would change what a test read from a model. The test decides."""

    def __init__(self, model: Model, outputs: Set[str]) -> None:
        relations, self._model, self._strata = model.program.relations, model, list[Stratum]()
        self._outputs, self._needed = outputs, relations.keys() & outputs
        for stratum in reversed(model.program.strata):
            if not self._needed.isdisjoint(stratum.relations):
                self._strata.insert(0, stratum)
                self._needed.update(stratum.relations, stratum.reads)
        inputs = (name for name in self._needed if relations[name].is_input)
        tables = {name: Table(model.rows(name)) for name in inputs}
        self._sound = Interpreter(relations, tables, MOST_STEPS)
        self.is_blind = True
        """The model is too large to interpret, so any rule that had facts to work on may matter."""
        with suppress(OutOfStepsError, OverflowError, re.error):
            for stratum in self._strata:
                self._sound.derive(stratum)
            self.is_blind = False
        self._steps = 3 * (MOST_STEPS - self._sound.steps) + 5000
        self._reads = [stratum.reads for stratum in self._strata]
        self._sound.steps = MOST_STEPS
        self._findings: list[tuple[Rule, list[Bindings]]] = []
        with suppress(OutOfStepsError):
            for rule in () if self.is_blind else chain(*(each.rules for each in self._strata)):
                if finding_annotation(rule) and (matches := self._sound.matches(rule.body)):
                    self._findings.append((rule, matches))
        self._shown = self._placing_relations()

    def _placing_relations(self) -> set[str]:
        program, shown = self._model.program, set[str]()
        rules, trails = [rule for rule, _ in self._findings], _trails(program)
        for rule in rules:
            for name in {atom.relation for atom in _placing(rule, trails)} - shown:
                shown.add(name)
                rules += () if program.relations[name].is_input else program.rules_for(name)
        return shown

    def feels(self, mutant: Mutant) -> bool:
        rule, original, sound = mutant.rule, mutant.original, self._sound
        if rule is None or original.head.relation not in self._needed:
            return False
        if self.is_blind:
            return all(self._model.size(a.relation) for a in original.body if isinstance(a, Atom))
        sound.steps = self._steps
        try:
            if finding_annotation(original):
                return self._words_otherwise(mutant, rule)
            heads = sound.heads(original)
            if heads and mutant.places_a_finding and original.head.relation in self._shown:
                return True
            return heads != sound.heads(rule) and self._reaches_an_output(mutant)
        except (OutOfStepsError, OverflowError):
            return True

    def _words_otherwise(self, mutant: Mutant, rule: Rule) -> bool:
        new, old = (self._sound.matches(each.body) for each in (rule, mutant.original))
        if not (new and old) or mutant.places_a_finding:
            return bool(new or old)
        names = [name for name in new[0] if name in old[0] and not name.startswith("_")]
        return len({frozenset(map(itemgetter(*names), each)) for each in (new, old)}) > 1

    def _reaches_an_output(self, mutant: Mutant) -> bool:
        sound, changed = self._sound, set[str]()
        other = Interpreter(sound.relations, sound.tables, self._steps)
        for stratum, reads in zip(self._strata, self._reads, strict=True):
            if mutant.original.head.relation in stratum.relations:
                other.derive(_mutated(stratum, mutant))
            elif not changed.isdisjoint(reads):
                other.derive(stratum)
            changed.update(n for n in stratum.relations if other.tables[n] != sound.tables[n])
        return not changed.isdisjoint(self._outputs) or any(
            _as_set(other.matches(rule.body)) != _as_set(matches)
            for rule, matches in self._findings
        )


def _as_set(matches: list[Bindings]) -> set[frozenset[tuple[str, object]]]:
    return {frozenset(each.items()) for each in matches}
