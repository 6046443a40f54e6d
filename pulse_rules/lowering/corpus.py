"""Reads, validates and lowers a whole set of documents into one set of facts."""

from collections import defaultdict

import orjson

from ..datalog.packed import PackedRows
from ..datalog.syntax import Row
from ..errors import InputError
from ..reading.inputs import Input, Item, Reader
from ..reading.source import Origin, locate
from ..results import Location
from ..tokens.registry import Registry
from ..validation.schema import Schema
from .documents import Entry, lower_document
from .facts import Facts, discard, pack
from .tokens import lower_registry

# Few enough that their rows are still in the processor's cache when they are packed.
_DOCUMENTS_PER_BATCH = 128


class Corpus:
    def __init__(self, tokens: Input = (), schema: Schema | None = None) -> None:
        self.facts: dict[str, PackedRows] = {}
        self.entries: list[Entry] = []
        self.errors: list[InputError] = []
        self.reader = Reader()
        self._own_schema = schema
        self._batch: Facts = defaultdict(list)
        self._origins: dict[int | None, dict[tuple[str, Row], Origin]] = {}
        self._registry = Registry()
        self._registry.read(self.reader, tokens)

    def read(self, inputs: Input) -> None:
        for item in self.reader.read(inputs):
            if isinstance(item, InputError):
                self.errors.append(item)
            elif item.kind == "registry":
                self._registry.add(item.document, item.value)
            else:
                self._add(item)

    def finish(self) -> None:
        """Lower the registry, which any of the files may have added to, and complete `facts`."""
        self.errors += self._registry.finish()
        lower_registry(self._batch, self._registry)
        pack(self._batch, self.facts)

    def locate(self, relation: str, row: Row) -> Location:
        """Where an input fact was first written.

        Few facts are ever asked about, so their document is lowered again to find out.
        """
        number = row[0] if isinstance(row[0], int) else None
        if number not in self._origins:
            facts: Facts = defaultdict(list)
            if number is None:
                lower_registry(facts, self._registry)
            else:
                entry = self.entries[number]
                lower_document(facts, number, entry, orjson.loads(entry.contents), self._own_schema)
            self._origins[number] = {
                (name, each[:-1]): each[-1] for name, rows in facts.items() for each in rows[::-1]
            }
        return locate(self._origins[number][relation, row])

    def _add(self, item: Item) -> None:
        number, entry = len(self.entries), Entry.of(item)
        try:
            lower_document(self._batch, number, entry, item.value, self._own_schema)
        except InputError as error:
            discard(self._batch, number)
            self.errors.append(error)
            return
        self.entries.append(entry)
        if len(self.entries) % _DOCUMENTS_PER_BATCH == 0:
            pack(self._batch, self.facts)
