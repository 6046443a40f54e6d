"""Reads, validates and lowers a whole set of documents into one set of facts."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..reading import limits
from ..reading.inputs import Input, Item, Reader
from ..reading.source import Document, locate, pointer_to
from ..tokens.payloads import payload_fields
from ..tokens.registry import Registry
from ..validation.faults import Fault
from ..validation.schema import MANIFEST_SCHEMA, Schema, bundled, readable_shape
from .facts import Facts
from .loops import lower_loop


class Entry(NamedTuple):
    """A manifest or a choreography. Its place in `Corpus.entries` is its number in the facts."""

    kind: Literal["loop", "choreography"]
    id: str | None
    version: str | None
    document: Document

    @property
    def name(self) -> str:
        return self.id or self.document.path


class Corpus:
    def __init__(self, tokens: Input = (), schema: Schema | None = None) -> None:
        self.facts = Facts()
        self.entries: list[Entry] = []
        self.errors: list[InputError] = []
        self.reader = Reader()
        self._own_schema = schema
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
        """Lower the registry, which any of the files may have added to."""
        self.errors += self._registry.finish()
        for name, token in self._registry.tokens.items():
            at = self._registry.origins[name]
            self.facts["token"].append((name, token.linearity, token.variance, at))
            if token.ttl_ms is not None:
                self.facts["token_ttl"].append((name, float(token.ttl_ms), (at, "ttl_ms")))
            if token.payload_schema is not None:
                origin = (at, "payload_schema")
                self.facts["has_payload_schema"].append((name, origin))
                for path, is_open in payload_fields(token.payload_schema):
                    self.facts["payload_field"].append((name, path, origin))
                    if is_open:
                        self.facts["payload_prefix"].append((name, f"{path}.", origin))

    def _add(self, item: Item) -> None:
        number = len(self.entries)
        lower = self._lower_manifest if item.kind == "manifest" else self._lower_choreography
        try:
            self.entries.append(lower(number, item.document, item.value))
        except InputError as error:
            self.facts.discard(number)
            self.errors.append(error)

    def _lower_manifest(self, m: int, document: Document, value: Any) -> Entry:
        root = (document,)
        fields = value if isinstance(value, dict) else {}
        if len(_list(fields.get("phases"))) > limits.PHASES.most:
            raise limits.PHASES.exceeded(locate((root, "phases")))
        self.facts["manifest"].append((m, root))
        if (loop_id := _text(fields.get("loop_id"))) is not None:
            self.facts["claims_id"].append((m, loop_id, (root, "loop_id")))
        if type(protocol := fields.get("pulse_protocol_version")) in (str, int, float):
            origin = (root, "pulse_protocol_version")
            self.facts["protocol_version"].append((m, str(protocol), origin))

        if faults := (self._own_schema or bundled(MANIFEST_SCHEMA)).faults(value):
            self._lower_faults("schema_fault", m, faults, document)
        elif self._own_schema and (faults := readable_shape().faults(value)):
            self._lower_faults("unreadable_field", m, faults, document)
        else:
            lower_loop(self.facts, m, value, root)
        return Entry("loop", loop_id, _text(fields.get("version")), document)

    def _lower_faults(self, relation: str, m: int, faults: list[Fault], document: Document) -> None:
        self.facts[relation] += (
            (m, pointer_to(fault.keys), fault.problem, fault.advice, fault.origin(document))
            for fault in faults
        )

    def _lower_choreography(self, number: int, document: Document, value: Any) -> Entry:
        root = (document,)
        if sum(1 for _ in _steps(value.get("global_type"))) > limits.STEPS.most:
            raise limits.STEPS.exceeded(locate((root, "global_type")))
        self.facts["choreography"].append((number, root))
        for index, loop_id in enumerate(_list(value.get("participants"))):
            if isinstance(loop_id, str):
                self.facts["participant"].append((number, loop_id, (root, "participants", index)))
        name, version = _text(value["choreography_id"]), _text(value.get("version"))
        return Entry("choreography", name, version, document)


def _steps(entries: object) -> Iterator[object]:
    for entry in _list(entries):
        if isinstance(entry, dict) and "parallel" in entry:
            yield from _steps(entry["parallel"])
        else:
            yield entry


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
