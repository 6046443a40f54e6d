"""Reads the files that a load is given."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, Literal

from ...datalog.store import Store, connect
from ...errors import InputError
from ...packs.pulse.gathering import Gathered
from ...packs.pulse.lowering.documents import entry_of
from ...packs.pulse.pack import stranger_to_pulse, without_strangers
from ...packs.pulse.tokens.registry import payload_schema_files
from ...packs.pulse.traces.pulse_database import take_snapshot
from ...packs.pulse.traces.python_values import PythonValues
from ...packs.pulse.traces.sources import TRACES, Sources
from ...packs.registry import load_rulebook
from ...reading.container import TOO_LONG, DamagedError
from ...reading.discovery import Found, TraceFile
from ...reading.documents import open_source, unreadable
from ...reading.file_kinds import SQLITE_MAGIC, holds
from ...reading.inputs import Finder, Item, Target, read_target
from ...reading.parsed import Parsed
from ...reading.scratch import Scratch
from ...reading.source import Source, as_text
from ...reading.streams import Stream
from ...results.findings import Location, full_name
from ...storing.files import File

# No real log expands so much. One that does may go on for terabytes, and is not read to its end.
_SMALL_BYTES, _MOST_EXPANSION = 2**26, 200


class IncomingFiles:
    """A file that cannot be read is an error, and is left out, so that its stored version stays."""

    def __init__(self, folder: str, scratch: Scratch) -> None:
        self._folder, self.scratch = folder, scratch
        self._finder = Finder()
        self.files: list[File] = []
        self.errors: list[InputError] = []
        self.passed_over = 0
        self._parsed: dict[tuple[str, bytes], list[Parsed]] = {}

    def add(self, inputs: Gathered, rules: Iterable[Source]) -> None:
        for target in without_strangers(self._finder.find(inputs.documents)):
            try:
                self._add_document(target)
            except InputError as error:
                self.errors.append(error)
        if inputs.traces:
            with closing(connect(0)) as connection:
                for trace in inputs.traces:
                    self._add_trace(trace, Store(load_rulebook().program, connection))
        if inputs.events:
            self._add_events(inputs.events)
        for source in rules:
            self._add_text(source, "rules", True, {"": source.data})

    def parsed(self, stored: Found) -> Sequence[Found | Parsed]:
        """A stored file's documents if they were read just now, or else the file itself."""
        known = stored.source and self._parsed.get((stored.source.path, stored.source.data))
        return known if known else (stored,)

    def _add_document(self, target: Target) -> None:
        if isinstance(target, Found) and target.source is None:
            target = target._replace(source=open_source(target.path, target.repository))
        found = read_target(target)
        items = [each for each in found if isinstance(each, Item)]
        self.passed_over += not found
        if len(items) < len(found):
            self.errors += (each for each in found if isinstance(each, InputError))
        elif items:
            source = items[0].document.source
            parts = {"": source.data, **dict(_payload_schemas(items))}
            # A registry must read its payload schemas from the database.
            if all(item.kind != "registry" for item in items):
                documents = [Parsed(item.document, item.value) for item in items]
                self._parsed[source.path, source.data] = documents
            entry = entry_of(items[0])
            name = full_name(entry.id, entry.version) if entry.id and len(items) == 1 else ""
            self._add_text(
                source, "document", not isinstance(target, Found) or target.insist, parts, name
            )

    def _add_text(
        self,
        source: Source,
        role: Literal["document", "rules"],
        insist: bool,
        parts: Mapping[str, bytes],
        name: str = "",
    ) -> None:
        pieces = b"".join(sha256(data).digest() for data in parts.values())
        digest = sha256(role.encode() + pieces).hexdigest()
        names = self._names(source.path, name or digest[:12])
        self.files.append(File(*names, role, insist, digest, parts))

    def _add_trace(self, trace: TraceFile, store: Store) -> None:
        trial = Sources(store, self.scratch, stranger_to_pulse)
        trial.add_file(trace)
        self.errors += trial.errors
        self.passed_over += trial.passed_over
        if not trial.containers:
            return
        path = trace.name or trace.found.path
        sources = (each.document.source for each in trial.manifests if isinstance(each, Parsed))
        manifests = {each.path[len(path) + 1 :]: each.data for each in sources}
        try:
            self._keep_trace(path, trace.copy or self._copy_of(Path(path)), manifests)
        except (OSError, sqlite3.Error) as error:
            self.errors.append(unreadable(path, error))

    def _add_events(self, events: Iterable[Mapping[str, Any]]) -> None:
        with (copy := self.scratch.file()).open("wb") as file:
            for batch in PythonValues("<events>", events).batches():
                file.write(batch.text.replace(TOO_LONG, b"?") + b"\n")
        self._keep_trace("<events>", copy, {})

    def _keep_trace(self, path: str, copy: Path, manifests: Mapping[str, bytes]) -> None:
        """One with no events would only wipe out the stored version of itself."""
        stream = Stream(path, self.scratch.file, copy)
        if not (head := stream.head()).strip():
            self.passed_over += 1
        elif holds(head) not in TRACES:
            problem = "this file does not start with events"
            self.errors.append(InputError("unreadable-file", problem, Location(path)))
        else:
            digest = _digest_of(stream, copy)
            names = self._names(path, digest[:12])
            parts = {name: data for name, data in manifests.items() if name}
            self.files.append(File(*names, "trace", True, digest, parts, copy))

    def _copy_of(self, path: Path) -> Path:
        """A log may grow while it is loaded, and its stored bytes must be those that were read."""
        with path.open("rb") as file:
            is_database = file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
        if is_database:
            take_snapshot(path.resolve(), copy := self.scratch.file(), self.scratch.file)
            return copy
        return shutil.copyfile(path, self.scratch.file())

    def _names(self, path: str, fallback: str) -> tuple[str, str, str]:
        """What came from no file goes by its id, or else by its contents."""
        if not os.path.isfile(path):
            return (f"<{as_text(fallback)}>",) * 3
        absolute = os.path.realpath(path)
        relative = os.path.relpath(absolute, self._folder).replace(os.sep, "/")
        return as_text(path), as_text(absolute), as_text(relative)


def _digest_of(stream: Stream, file: Path) -> str:
    """Of what it holds, so that a log is still the same log once it is compressed."""
    digest, size = sha256(), 0
    with suppress(DamagedError):
        for block in stream.blocks():
            digest.update(block)
            if (size := size + len(block)) > _SMALL_BYTES + _MOST_EXPANSION * stream.position:
                with file.open("rb") as compressed:
                    return file_digest(compressed, "sha256").hexdigest()
    return digest.hexdigest()


def _payload_schemas(items: Iterable[Item]) -> Iterator[tuple[str, bytes]]:
    """One that cannot be read is reported when its registry is."""
    for item in items:
        for name in payload_schema_files(item.value) if item.kind == "registry" else ():
            with suppress(InputError):
                yield name, open_source(str(item.document.source.beside(name))).data
