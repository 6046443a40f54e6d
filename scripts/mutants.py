"""The rules with one body literal dropped, and whether a model would come out otherwise for it."""

from collections.abc import Iterator, Set
from hashlib import blake2b
from typing import NamedTuple

import duckdb

from pulse_rules.checking.rulebook import Rulebook, check_finding, finding_annotation, parse_all
from pulse_rules.datalog.errors import DatalogError, Position
from pulse_rules.datalog.evaluate import DuckDBModel
from pulse_rules.datalog.printing import show_literal
from pulse_rules.datalog.program import Program
from pulse_rules.datalog.proofs import first_atom
from pulse_rules.datalog.safety import make_safe
from pulse_rules.datalog.sql import quote
from pulse_rules.datalog.syntax import Aggregate, Atom, Literal, Rule
from pulse_rules.packs.registry import find_pack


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
    rules = (mutant.rule if rule is mutant.original else rule for rule in old.rules)
    new = old._replace(rules=tuple(filter(None, rules)))
    return program._replace(
        strata=[new if each is old else each for each in program.strata],
        stratum_of={**program.stratum_of, **dict.fromkeys(old.relations, new)},
    )


class Probe:
    """Tells in milliseconds whether a mutant would change what a test read from a model."""

    def __init__(self, model: DuckDBModel, outputs: Set[str]) -> None:
        self._model, self._program, self._outputs = model, model.program, outputs
        self._computed = set(model._sizes)
        self._reads = [(stratum.relations, stratum.reads) for stratum in self._program.strata]
        self._digests: dict[str, object] = {}

    def feels(self, mutant: Mutant) -> bool:
        head = mutant.original.head.relation
        if head in self._model._possible and head not in self._computed:
            return False
        try:
            if not self._derives_otherwise(mutant):
                return False
            return mutant.places_a_finding or self._reaches_an_output(mutant)
        except (duckdb.Error, DatalogError):
            return True

    def _derives_otherwise(self, mutant: Mutant) -> bool:
        model, rule, original = self._model, mutant.rule, mutant.original
        assert rule is not None
        stratum = self._program.stratum_of[rule.head.relation]
        if not model.can_fire(rule, stratum):
            return False
        tables = {name: model.table(name) for name in stratum.relations}
        query = f"({model._select(rule, stratum)})"
        if any(isinstance(literal, Aggregate) for literal in original.body):
            old = f"({model._select(original, stratum)})"
            query = f"({query} EXCEPT {old}) UNION ALL ({old} EXCEPT {query})"
        elif not mutant.places_a_finding:
            query += f" EXCEPT FROM {tables[rule.head.relation]}"
        return bool(model.store.run(f"FROM ({query}) LIMIT 1"))

    def _reaches_an_output(self, mutant: Mutant) -> bool:
        """Computes again whatever reads a changed relation, in a transaction that is undone."""
        model, store, changed = self._model, self._model.store, set[str]()
        sizes, tables, possible = dict(model._sizes), dict(store.sizes), model._possible
        store.run("BEGIN")
        try:
            model.extend(with_mutant(self._program, mutant))
            for names, reads in self._reads:
                if mutant.original.head.relation not in names and reads.isdisjoint(changed):
                    continue
                for name in names:
                    if name not in self._digests:
                        self._digests[name] = self._digest(name) if tables.get(name) else None
                    model._sizes.pop(name, None)
                    store.sizes.pop(name, None)
                for name in model._possible.intersection(names):
                    is_unknown = name in possible and name not in self._computed
                    if is_unknown or self._digests[name] != self._digest_anew(name):
                        changed.add(name)
                if not changed.isdisjoint(self._outputs):
                    return True
            return False
        finally:
            store.run("ROLLBACK")
            model.program = store.program = self._program
            model._sizes, store.sizes, model._possible = sizes, tables, possible

    def _digest_anew(self, name: str) -> object:
        return self._digest(name) if self._model.size(name) else None

    def _digest(self, name: str) -> object:
        return self._model.store.run(f"SELECT sum(hash(fact)) FROM {quote(name)} AS fact")
