"""The files that a database holds, as input to the commands."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..errors import InputError
from ..reading.discovery import Found
from ..reading.source import Source
from ..results.findings import Location

if TYPE_CHECKING:
    from pathlib import Path

    from ..packs.pulse.traces.sources import TraceFile
    from ..reading.scratch import Scratch


class File(NamedTuple):
    path: str
    """As it was given, and as reports show it."""
    absolute: str
    relative: str
    """From the database's folder. One of the two still holds if either or both have moved."""
    role: Literal["document", "trace", "rules"]
    insist: bool
    digest: str
    parts: Mapping[str, bytes] = {}
    """Its bytes under "", except for a trace. Also the payload schemas that a registry names, or
    the manifests in an os-pulse database."""
    copy: Path | None = None
    """For a trace, a file with its bytes."""

    @property
    def row(self) -> tuple[object, ...]:
        """What `stored.file` holds of it."""
        return self.path, self.absolute, self.relative, self.role, self.insist, self.digest

    def place(self, folder: str) -> str:
        """Where it is now, or else where it was."""
        beside, absolute = self.places(folder)
        return beside if os.path.exists(beside) else absolute

    def places(self, folder: str) -> tuple[str, str]:
        beside = os.path.normpath(os.path.join(folder, _as_path(self.relative)))
        return beside, _as_path(self.absolute)


class Stored(NamedTuple):
    documents: Sequence[Found] = ()
    rules: Sequence[Found] = ()
    traces: Sequence[TraceFile] = ()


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
    from .contents import paths_of_loops, read_files
    from .database import database_errors, open_database

    with open_database(db) as connection, database_errors(os.fspath(db)):
        files = read_files(connection, scratch)
        registered = [] if scratch else list(_registered(files, paths_of_loops(connection)))
    stored = as_input(files, db)
    return stored._replace(documents=[*stored.documents, *registered])


def as_input(files: Iterable[File], db: str | os.PathLike[str]) -> Stored:
    """A stored file is known by its place, so that the file itself can stand in for it."""
    from ..packs.pulse.traces.sources import TraceFile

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
            traces.append(TraceFile(found, file.path, file.copy))
    return Stored(texts["document"], texts["rules"], traces)


def _registered(files: Iterable[File], in_use: Container[str]) -> Iterator[Found]:
    """The manifests of os-pulse databases, for a command that does not open those."""
    for file in files:
        for name, data in file.parts.items() if file.role == "trace" else ():
            if (path := f"{file.path}#{name}") in in_use:
                yield Found(path, True, Source(path, data))


def _as_path(text: str) -> str:
    """A name's bytes that are not UTF-8 are stored as escapes."""
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda escape: chr(int(escape[1], 16)), text)


def folder_of(db: str | os.PathLike[str]) -> str:
    return os.path.dirname(os.path.realpath(db))
