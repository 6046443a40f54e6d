"""The rules with one body literal dropped, and whether a model would come out otherwise for it."""

from collections.abc import Iterator, Set
from hashlib import blake2b
from operator import itemgetter
from typing import NamedTuple

from pulse_rules.checking.rulebook import Rulebook, check_finding, finding_annotation, parse_all
from pulse_rules.datalog.errors import DatalogError, Position
from pulse_rules.datalog.model import Model
from pulse_rules.datalog.printing import show_literal
from pulse_rules.datalog.program import Program
from pulse_rules.datalog.proofs import first_atom
from pulse_rules.datalog.safety import make_safe
from pulse_rules.datalog.strata import Stratum
from pulse_rules.datalog.syntax import Aggregate, Atom, Literal, Rule
from pulse_rules.packs.registry import find_pack

from .interpreter import Interpreter, OutOfStepsError, Table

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
    for written in (each for each in parse_all(texts) if isinstance(each, Rule)):
        rules = rulebook.program.rules_for(written.head.relation)
        original = next(each for each in rules if each.position == written.position)
        for number, (literal, body) in enumerate(_without_one(written.body)):
            name = f"{written.position.path} {' '.join(written.text.split())} {number}"
            mutated = written._replace(body=body, annotations=original.annotations)
            yield Mutant(
                key=blake2b(name.encode(), digest_size=8).hexdigest(),
                position=literal.position,
                dropped=show_literal(literal, {}),
                original=original,
                rule=_accepted(mutated, rulebook.program),
                places_a_finding=isinstance(literal, Atom)
                and bool(
                    literal.label or (original.annotations and literal == first_atom(written))
                ),
            )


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
        """Raises OutOfStepsError if the model is too large for that."""
        self._outputs, self._needed, self._strata = outputs, set(outputs), list[Stratum]()
        for stratum in reversed(model.program.strata):
            if not self._needed.isdisjoint(stratum.relations):
                self._strata.insert(0, stratum)
                self._needed.update(stratum.relations, stratum.reads)
        relations = model.program.relations
        inputs = (name for name in self._needed if relations[name].is_input)
        tables = {name: Table(model.rows(name)) for name in inputs}
        self._sound = Interpreter(relations, tables, MOST_STEPS)
        for stratum in self._strata:
            self._sound.derive(stratum)
        self._steps = 3 * (MOST_STEPS - self._sound.steps) + 5000
        self._reads = [stratum.reads for stratum in self._strata]

    def feels(self, mutant: Mutant) -> bool:
        rule, original, sound = mutant.rule, mutant.original, self._sound
        if rule is None or original.head.relation not in self._needed:
            return False
        sound.steps = self._steps
        try:
            if finding_annotation(original):
                return self._words_otherwise(mutant, rule)
            if sound.heads(rule) == sound.heads(original):
                return mutant.places_a_finding and bool(sound.heads(original))
            return self._reaches_an_output(mutant)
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
        return not changed.isdisjoint(self._outputs)
