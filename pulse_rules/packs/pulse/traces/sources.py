"""Finds the traces that a user named, and tells each one's container by its contents."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import duckdb

from ....datalog.store import Store
from ....errors import InputError
from ....reading.container import Container, DamagedError
from ....reading.discovery import Found, Search
from ....reading.documents import unreadable
from ....reading.file_kinds import KEYS_OF_EVENTS, PARQUET_MAGIC, SQLITE_MAGIC, is_duckdb
from ....reading.json_lines import JsonLines
from ....reading.json_values import JsonValues, spans_lines
from ....reading.parsed import Parsed
from ....reading.scratch import Scratch
from ....reading.streams import Stream, start_of_text
from ....results.findings import Location
from .parquet import Parquet
from .python_values import PythonValues

Traces: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Iterable["Traces"]
"""A file, a folder, a glob, an iterable of events as dicts, or a list of these."""

Misplaced: TypeAlias = Callable[[str, bytes], InputError | None]
"""Given a file's name and start, the error if it belongs to another pack."""

# A rotated log keeps its suffix, and gains a number or a date.
_ENDING = r"([.-][0-9][0-9_-]*)?(\.(gz|zst|zstd))?$"
_CANDIDATE = re.compile(rf"\.(jsonl?|ndjson|log|parquet|db|sqlite3?|gz|zstd?){_ENDING}", re.I)
_ALWAYS_A_TRACE = re.compile(rf"\.(jsonl|ndjson){_ENDING}", re.I)
_SIGNS_OF_EVENTS = re.compile(rb'"(phase_id|specversion|resourceSpans)"')
_SIGNS_OF_A_MANIFEST = re.compile(rb'"?(pulse_protocol_version|choreography_id)"?\s*:')
_BINARY = re.compile(rb"[\0-\x08]")


class TraceFile(NamedTuple):
    found: Found
    name: str | None = None
    copy: Path | None = None
    """What it is called and where its contents are, if its path gives neither."""


def may_hold_events(name: str) -> bool:
    return _CANDIDATE.search(name) is not None


def starts_with_events(head: bytes) -> bool:
    is_table = head.startswith((SQLITE_MAGIC, PARQUET_MAGIC))
    return is_table or _SIGNS_OF_EVENTS.search(start_of_text(head)) is not None


def is_for_sources(head: bytes) -> bool:
    """Whether a file that starts this way is for `Sources` to read or refuse, and no manifest."""
    if head.startswith((SQLITE_MAGIC, PARQUET_MAGIC)) or is_duckdb(head):
        return True
    return starts_with_events(head) and not _SIGNS_OF_A_MANIFEST.search(start_of_text(head))


class Sources:
    def __init__(self, store: Store, scratch: Scratch, misplaced: Misplaced) -> None:
        self._misplaced = misplaced
        self.containers: list[Container] = []
        self.files: list[str] = []
        """Every file that was not passed over."""
        self.manifests: list[Parsed | InputError] = []
        """Those that os-pulse databases hold."""
        self.errors: list[InputError] = []
        self.passed_over = 0
        self._store = store
        self._scratch = scratch

    def add(self, traces: Traces, files: Iterable[TraceFile] = ()) -> None:
        for file in files:
            self.add_file(file)
        search = Search(may_hold_events)
        given = list(_flatten(traces))
        for each in given:
            if isinstance(each, str):
                search.expect(each)
        lists = 0
        for each in given:
            if not isinstance(each, str):
                lists += 1
                name = "<events>" if lists == 1 else f"<events {lists}>"
                self.containers.append(PythonValues(name, each))
                continue
            for found in search.expand(each):
                if isinstance(found, Found):
                    self.add_file(TraceFile(found))
                else:
                    self.errors.append(found)

    def add_file(self, file: TraceFile) -> None:
        found = file.found._replace(path=file.name or file.found.path)
        try:
            stream = Stream(found.path, self._scratch.file, file.copy)
            self._scratch.cleanup.callback(stream.close)
            insist = found.insist or _ALWAYS_A_TRACE.search(found.path) is not None
            stranger = self._misplaced(stream.name, stream.head())
            if stranger and found.insist:
                raise stranger
            if container := None if stranger else self._open(stream, insist):
                self.containers.append(container)
            else:
                self.passed_over += 1
                return
        except InputError as error:
            self.errors.append(error)
        except (OSError, ValueError, DamagedError, duckdb.Error) as error:
            self.errors.append(unreadable(found.path, error))
        self.files.append(found.path)

    def _open(self, stream: Stream, insist: bool) -> Container | None:
        head = stream.head()
        if head.startswith(SQLITE_MAGIC):
            return self._open_database(stream, insist)
        if is_duckdb(head):
            return _refuse(stream, insist, "this is a DuckDB file", "pass it with --db")
        if head.startswith(PARQUET_MAGIC):
            table = Parquet(stream.name, stream.as_file(), self._store)
            if not KEYS_OF_EVENTS.isdisjoint(table.fields):
                return table
            return _refuse(stream, insist, "this Parquet file has no `phase_id` column")
        text = start_of_text(head)
        if not _SIGNS_OF_EVENTS.search(text):
            if _SIGNS_OF_A_MANIFEST.search(text):
                return _refuse(
                    stream, insist, "this is a manifest, not a trace", "pass it with --manifests"
                )
            if _BINARY.search(text):
                advice = "a trace is JSON, JSON Lines, gzip, zstd, Parquet or an os-pulse database"
                return _refuse(stream, insist, "this is binary data of an unknown kind", advice)
            if not insist:
                return None
        return (JsonValues if spans_lines(text) else JsonLines)(stream, head)

    def _open_database(self, stream: Stream, insist: bool) -> Container | None:
        import sqlite3

        from .pulse_database import PulseDatabase

        try:
            database = PulseDatabase(stream.name, stream.as_file(), self._scratch.file)
            if not database.is_pulse:
                return _refuse(stream, insist, "this database has no `signals` or `invocations`")
            self.manifests += database.manifests()
        except sqlite3.Error as error:
            raise unreadable(stream.name, error) from None
        return database


def _refuse(stream: Stream, insist: bool, problem: str, advice: str = "") -> Container | None:
    if insist:
        raise InputError("unreadable-file", problem, Location(stream.name), advice)
    return None


def _flatten(traces: Traces) -> Iterator[str | Iterable[object]]:
    """Paths, and iterables of events. The first member of an iterable tells which it holds."""
    if isinstance(traces, str | os.PathLike):
        yield os.fspath(traces)
    elif isinstance(traces, Mapping):
        yield [traces]
    elif hasattr(traces, "columns"):
        raise TypeError(
            "a data frame iterates over its columns; pass its records, or a Parquet file"
        )
    elif isinstance(traces, Iterable) and not isinstance(traces, bytes):
        members = iter(traces)
        for first in members:
            if isinstance(first, str | os.PathLike | list | tuple | Iterator):
                yield from chain.from_iterable(map(_flatten, chain([first], members)))
            else:
                yield chain([first], members)
            return
    else:
        raise TypeError(f"expected a path or an iterable of events, not {type(traces).__name__}")
