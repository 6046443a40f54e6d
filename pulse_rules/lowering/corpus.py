"""Reads, validates and lowers a whole set of documents into one set of facts."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from ..datalog.syntax import Row
from ..reading.inputs import Finder, Input, Target
from ..reading.source import Origin, locate
from ..results import Location
from ..tokens.registry import Registry
from .documents import Entry, Settings, lower_document
from .evidence import Evidence
from .facts import Facts, pack
from .names import lower_filing, lower_token_table
from .shards import lower_targets
from .tokens import lower_registry


class Corpus(Evidence):
    def __init__(self, tokens: Input, settings: Settings) -> None:
        super().__init__()
        self.finder = Finder()
        self._settings = settings
        self._origins: dict[int | None, dict[tuple[str, Row], Origin]] = {}
        self._added: dict[tuple[str, Row], Origin] = {}
        self.registry = Registry()
        self.registry.read(self.finder.find(tokens))

    def read(
        self, inputs: Input, jobs: int = 1, while_waiting: Callable[[], object] | None = None
    ) -> list[int]:
        return self.add(self.finder.find(inputs), jobs, while_waiting)

    def add(
        self,
        targets: Sequence[Target],
        jobs: int = 1,
        while_waiting: Callable[[], object] | None = None,
    ) -> list[int]:
        """Returns the numbers of the documents that were added."""
        first_number = max(self.entries, default=-1) + 1
        for shard in lower_targets(targets, first_number, self._settings, jobs, while_waiting):
            self.entries |= shard.entries
            self.errors += shard.errors
            self.passed_over += shard.passed_over
            for registry in shard.registries:
                self.registry.add(registry.document, registry.value)
            for relation, rows in shard.facts.items():
                if self.facts.setdefault(relation, rows) is not rows:
                    self.facts[relation].merge(rows)
        return [number for number in self.entries if number >= first_number]

    def add_facts(self, facts: Facts) -> None:
        """Facts that no one document gives. They cannot be lowered again, so origins are kept."""
        self._added |= _origins_of(facts)
        pack(facts, self.facts)

    def finish(self, foremost: Sequence[int] = ()) -> None:
        """Lower what draws on several files: the registry, the steps of choreographies, and names.

        Of documents that share a name, the `foremost` have the first claim to it.
        """
        self.errors += self.registry.finish()
        facts: Facts = defaultdict(list)
        lower_registry(facts, self.registry)
        pack(facts, self.facts)
        if "conversation" in self.facts and not self._settings.for_audit:
            from .choreographies import lower_choreographies

            self.errors += lower_choreographies(facts, self.entries, self.valid_documents())
            self.add_facts(facts)
        if self._settings.named:
            self._add_names({number: self.entries[number] for number in foremost} | self.entries)

    def valid_documents(self) -> list[int]:
        return [row[0] for name in ("loop", "conversation") for row in self.facts.get(name, ())]

    def _add_names(self, entries: Mapping[int, Entry]) -> None:
        facts: Facts = defaultdict(list)
        rows = (row for name in ("contents", "loop") for row in self.facts.get(name, ()))
        documents = ((n, e.name, e.version or "", (e.document,)) for n, e in entries.items())
        lower_filing(facts, documents, {row[0]: row[-1] for row in rows})
        lower_token_table(facts, self.registry)
        self.add_facts(facts)

    def locate(self, relation: str, row: Row) -> Location:
        """Few facts are ever asked about, so their document is lowered again to find out."""
        if (relation, row) in self._added:
            return locate(self._added[relation, row])
        number = row[0] if isinstance(row[0], int) else None
        if number not in self._origins:
            facts: Facts = defaultdict(list)
            if number is None:
                lower_registry(facts, self.registry)
            else:
                entry = self.entries[number]
                lower_document(facts, number, entry, entry.document.reread(), self._settings)
            self._origins[number] = _origins_of(facts)
        return locate(self._origins[number][relation, row])


def _origins_of(facts: Facts) -> dict[tuple[str, Row], Origin]:
    return {(name, row[:-1]): row[-1] for name, rows in facts.items() for row in rows[::-1]}
