"""The files that a database holds, as input to the commands."""

import os
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..errors import InputError
from ..reading.discovery import Found, TraceFile
from ..reading.log_options import USUAL, LogOptions
from ..reading.scratch import Scratch
from ..reading.source import Source
from ..results.findings import Location
from .files import File, folder_of


class Stored(NamedTuple):
    documents: Sequence[Found] = ()
    rules: Sequence[Found] = ()
    traces: Sequence[TraceFile] = ()

    def read_with(self, options: LogOptions) -> "Stored":
        """What these options say counts over what the database remembers."""
        traces = [t._replace(options=options.over(t.options or USUAL)) for t in self.traces]
        return self._replace(traces=traces)


class _StoredSource(Source):
    def __init__(self, path: str, parts: Mapping[str, bytes]) -> None:
        super().__init__(path, parts[""])
        self._parts = parts

    def beside(self, relative: str) -> Source:
        path = self.path_beside(relative)
        if not relative or relative not in self._parts:
            raise InputError("unreadable-file", "it could not be read at load", Location(path))
        return Source(path, self._parts[relative])


def read_stored(db: str | os.PathLike[str] | None, scratch: Scratch | None = None) -> Stored:
    """Nothing if there is no database. Traces are left out unless there is somewhere for them."""
    if db is None:
        return Stored()
    # Imported late, because these load DuckDB.
    from .contents import paths_of_loops, read_files
    from .database import database_errors, open_database

    with open_database(db) as connection, database_errors(os.fspath(db)):
        files = read_files(connection, scratch)
        registered = [] if scratch else list(_registered(files, paths_of_loops(connection)))
    stored = as_input(files, db)
    return stored._replace(documents=[*stored.documents, *registered])


def as_input(files: Iterable[File], db: str | os.PathLike[str]) -> Stored:
    """A stored file is known by its place, so that the file itself can stand in for it."""
    folder = folder_of(db)
    texts: dict[str, list[Found]] = {"document": [], "rules": []}
    traces, seen = [], set()
    for file in files:
        if file.digest in seen:
            continue
        seen.add(file.digest)
        found = Found(file.place(folder), file.insist)
        if file.role != "trace":
            texts[file.role].append(found._replace(source=_StoredSource(file.path, file.parts)))
        elif file.copy:
            traces.append(TraceFile(found, file.path, file.copy, file.options))
    return Stored(texts["document"], texts["rules"], traces)


def _registered(files: Iterable[File], in_use: Container[str]) -> Iterator[Found]:
    """The manifests of os-pulse databases, for a command that does not open those."""
    for file in files:
        for name, data in file.parts.items() if file.role == "trace" else ():
            if (path := f"{file.path}#{name}") in in_use:
                yield Found(path, True, Source(path, data))
