"""Finds the traces that a user named, and tells each one's container by its contents."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeAlias

import duckdb

from ....datalog.store import Store
from ....errors import InputError
from ....reading.container import Container, DamagedError
from ....reading.discovery import Found, Search, TraceFile
from ....reading.documents import unreadable
from ....reading.file_kinds import KEYS_OF_EVENTS, Holds, Named, holds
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

TRACES = frozenset({Holds.SQLITE, Holds.PARQUET, Holds.EVENTS, Holds.EVENTS_OR_MANIFEST})
"""The kinds of file that may be read as one."""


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
        search = Search(Named.EVENTS.fits)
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
            insist = found.insist or Named.LOG.fits(found.path)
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
        match holds(head := stream.head()):
            case Holds.SQLITE:
                return self._open_database(stream, insist)
            case Holds.DUCKDB:
                return _refuse(stream, insist, "this is a DuckDB file", "pass it with --db")
            case Holds.PARQUET:
                table = Parquet(stream.name, stream.as_file(), self._store)
                if not KEYS_OF_EVENTS.isdisjoint(table.fields):
                    return table
                return _refuse(stream, insist, "this Parquet file has no `phase_id` column")
            case Holds.MANIFEST:
                advice = "pass it with --manifests"
                return _refuse(stream, insist, "this is a manifest, not a trace", advice)
            case Holds.BINARY:
                advice = "a trace is JSON, JSON Lines, gzip, zstd, Parquet or an os-pulse database"
                return _refuse(stream, insist, "this is binary data of an unknown kind", advice)
            case Holds.TEXT if not insist:
                return None
            case Holds.EVENTS | Holds.EVENTS_OR_MANIFEST | Holds.TEXT:
                return (JsonValues if spans_lines(start_of_text(head)) else JsonLines)(stream, head)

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
