"""Evaluates strata on DuckDB: one statement where that is possible, and a loop where it is not."""

from collections.abc import Mapping, Set
from itertools import combinations

import duckdb

from .. import sql
from ..builtins import instantiate
from ..model import Model
from ..plan import Scan, plan_body
from ..strata import Stratum
from ..syntax import Aggregate, Atom, Constant, Relation, Rule, Variable, names_of

_OVER_LIMIT = "#over the limit of "


class DuckDBModel(Model):
    _is_thread_safe = True

    def _derive(self, stratum: Stratum) -> None:
        depth = max(len(stratum.recursive_atoms(rule)) for rule in stratum.rules)
        relation = self.program.relations[stratum.relations[0]]
        # WITH RECURSIVE cannot be stopped at a limit, nor drop a row that a better one replaces.
        needs_watching = (stratum.invents_values and not relation.most) or (depth and relation.keep)
        try:
            if len(stratum.relations) > 1 or needs_watching:
                self._iterate(stratum)
            elif depth:
                self._recurse(relation, stratum)
            else:
                self._start(relation, stratum)
        except (duckdb.DataError, duckdb.InvalidInputException) as error:
            cause = str(error).splitlines()[0]
            if amount := cause.partition(_OVER_LIMIT)[2]:
                raise self._runaway(stratum, amount) from None
            raise self._failure(stratum, cause) from None

    def _start(self, relation: Relation, stratum: Stratum) -> None:
        """Fill a relation from those of its rules that are not recursive."""
        query = self._base(relation, stratum)
        if not self._cannot_repeat(relation, stratum):
            query = self._as_set(query, relation)
        self.store.create(relation.name, query, stratum.reads)

    def _cannot_repeat(self, relation: Relation, stratum: Stratum) -> bool:
        """Whether each fact has one derivation at most, so that DISTINCT would be wasted."""
        rules = stratum.rules_for(relation.name)
        return (
            relation.keep is None
            and all(_exclusive(one.head, other.head) for one, other in combinations(rules, 2))
            and all(map(self._head_fixes_match, rules))
        )

    def _head_fixes_match(self, rule: Rule) -> bool:
        """Whether a rule's head, by way of keys, leaves one choice of row for each atom."""
        plan = plan_body(rule.body, self.program.relations)
        joined = [j.literal for j in plan.joins if isinstance(j, Scan) and j.kind == "inner"]
        waiting = [atom for i in joined if isinstance(atom := rule.body[i], Atom)]
        known = names_of(rule.head.terms)
        while fixed := [atom for atom in waiting if self._is_fixed(atom, known)]:
            known |= names_of(t for atom in fixed for t in atom.terms if isinstance(t, Variable))
            waiting = [atom for atom in waiting if atom not in fixed]
        generated = (a.keys for a in rule.body if isinstance(a, Aggregate) and a.binds_keys)
        return not waiting and all(map(known.issuperset, generated))

    def _is_fixed(self, atom: Atom, known: Set[str]) -> bool:
        key = self.program.relations[atom.relation].key
        return key is not None and names_of(atom.terms[index] for index in key) <= known

    def _recurse(self, relation: Relation, stratum: Stratum) -> None:
        """One atom of a rule reads the last round's facts, and any others read all so far."""
        own = sql.quote(relation.name)
        steps = sql.union_all(
            self._select(rule, stratum, {i: f"recurring.{own}" for i in atoms if i != newest})
            for rule in stratum.rules
            for atoms in [stratum.recursive_atoms(rule)]
            for newest in atoms
        )
        if relation.most:
            first = next(iter(self.store.columns(relation)))
            counted = f"SELECT {first} FROM recurring.{own} GROUP BY ALL"
            full = f"{counted} HAVING count(*) > {relation.most}"
            steps = f"SELECT * FROM ({steps}) ANTI JOIN ({full}) USING ({first})"
        base = self._base(relation, stratum)
        query = f"WITH RECURSIVE {own} AS (({base}) UNION ({steps})) SELECT * FROM {own}"
        # DuckDB has no statistics for `recurring`, and reorders its joins into cross products.
        is_linear = all(len(stratum.recursive_atoms(rule)) < 2 for rule in stratum.rules)
        self.store.create(relation.name, query, stratum.reads if is_linear else ())

    def _iterate(self, stratum: Stratum) -> None:
        """Semi-naive evaluation: each round joins only with what the last round found."""
        relations = [self.program.relations[name] for name in stratum.relations]
        for relation in relations:
            self._start(relation, stratum)
        news = {name: name for name in stratum.relations if self.store.sizes[name]}
        rounds = characters = 0
        is_bounded = stratum.invents_values
        while news:
            rounds += 1
            characters += self._size_of_text(news) if stratum.invents_text else 0
            self._enforce_limits(stratum, rounds, characters)
            found = {}
            for relation in relations:
                table = f"{relation.name}#{rounds % 2}"
                query = self._round(relation, stratum, news)
                if query and self.store.create(table, query, stratum.reads, optimise=is_bounded):
                    found[relation.name] = table
            for name, table in found.items():
                self.store.append(name, table)
            news = found
        for relation in relations:
            if relation.keep:
                everything = f"SELECT * FROM {sql.quote(relation.name)}"
                self.store.create(relation.name, self._as_set(everything, relation))

    def _round(self, relation: Relation, stratum: Stratum, news: Mapping[str, str]) -> str | None:
        """The query for a relation's new facts, given the tables of last round's."""
        selects = [
            self._select(rule, stratum, {index: sql.quote(news[atom.relation])})
            for rule in stratum.rules_for(relation.name)
            for index, atom in stratum.recursive_atoms(rule).items()
            if atom.relation in news
        ]
        if not selects:
            return None
        if stratum.invents_values:
            selects = [self._within_limits(each, relation, stratum) for each in selects]
        found = self._as_set(sql.union_all(selects), relation)
        return sql.improvements(found, relation, list(self.store.columns(relation)))

    def _within_limits(self, derivations: str, relation: Relation, stratum: Stratum) -> str:
        """A single round can square the facts, so it is stopped while it runs."""
        bounds = [("1", self._limits.derivations, "derivations in one round")]
        if stratum.invents_text:
            bounds.append((self._characters(relation), self._limits.characters, "characters"))
        worded = ((size, most, f"{_OVER_LIMIT}{most:,} {unit}") for size, most, unit in bounds)
        return sql.bounded(derivations, worded)

    def _characters(self, relation: Relation) -> str:
        texts = (name for name, type_ in self.store.columns(relation).items() if type_ == "VARCHAR")
        return " + ".join(f"length({name})" for name in texts) or "0"

    def _base(self, relation: Relation, stratum: Stratum) -> str:
        rules = [
            rule for rule in stratum.rules_for(relation.name) if not stratum.recursive_atoms(rule)
        ]
        selects = [self._select(rule, stratum) for rule in rules if rule.body]
        if facts := [instantiate(rule.head, {}) for rule in rules if not rule.body]:
            selects.append(sql.constant_rows(facts, self.store.columns(relation)))
        return sql.union_all(selects) or self.store.no_rows(relation)

    def _select(self, rule: Rule, stratum: Stratum, own: Mapping[int, str] | None = None) -> str:
        """A rule as a query. `own` gives the table to read for a recursive atom, by index."""
        plan = plan_body(rule.body, self.program.relations)
        columns = self.store.columns(self.program.relations[rule.head.relation])
        outputs = sql.typed_outputs([plan.expression(term) for term in rule.head.terms], columns)

        def table_of(scan: Scan) -> str | None:
            if scan.relation in stratum.relations:
                return (own or {}).get(scan.literal, sql.quote(scan.relation))
            return self.table_for(scan)

        return sql.select(plan, outputs, table_of)

    def _as_set(self, rows: str, relation: Relation) -> str:
        return sql.as_set(rows, list(self.store.columns(relation)), relation.keep)

    def _enforce_limits(self, stratum: Stratum, rounds: int, characters: int) -> None:
        if not stratum.invents_values:
            return
        if sum(self.store.sizes[name] for name in stratum.relations) > self._limits.facts:
            raise self._runaway(stratum, f"{self._limits.facts:,} facts")
        if characters > self._limits.characters:
            raise self._runaway(stratum, f"{self._limits.characters:,} characters")
        if rounds > self._limits.rounds:
            raise self._runaway(stratum, f"{self._limits.rounds:,} rounds")

    def _size_of_text(self, news: Mapping[str, str]) -> int:
        sizes = (
            f"SELECT sum({self._characters(self.program.relations[name])}) FROM {sql.quote(table)}"
            for name, table in news.items()
        )
        return sum(size for (size,) in self.store.run(sql.union_all(sizes)))


def _exclusive(one: Atom, other: Atom) -> bool:
    """Two heads that differ in a constant."""
    pairs = zip(one.terms, other.terms, strict=True)
    return any(isinstance(a, Constant) and isinstance(b, Constant) and a != b for a, b in pairs)
