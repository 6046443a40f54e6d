"""The files that a database holds, as input to the commands."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..errors import InputError
from ..reading.discovery import Found
from ..reading.source import Source
from ..results import Location

if TYPE_CHECKING:
    from pathlib import Path

    from ..traces.scratch import Scratch
    from ..traces.sources import TraceFile


class File(NamedTuple):
    key: str
    """Its path from the database's folder, which tells it from every other."""
    path: str
    """As it was given, and as reports show it."""
    role: Literal["document", "trace", "rules"]
    insist: bool
    digest: str
    parts: Mapping[str, bytes] = {}
    """Its bytes under "", and those of each payload schema that it names. Not for a trace."""
    copy: Path | None = None
    """For a trace, a file with its bytes."""


class Stored(NamedTuple):
    documents: Sequence[Found] = ()
    rules: Sequence[Found] = ()
    traces: Sequence[TraceFile] = ()


class _StoredSource(Source):
    def __init__(self, path: str, parts: Mapping[str, bytes]) -> None:
        super().__init__(path, parts[""])
        self._parts = parts

    def beside(self, relative: str) -> Source:
        path = str(super().beside(relative))
        if not relative or relative not in self._parts:
            raise InputError("unreadable-file", "it could not be read at load", Location(path))
        return Source(path, self._parts[relative])


def read_stored(db: str | os.PathLike[str] | None, scratch: Scratch | None = None) -> Stored:
    """Nothing if there is no database. Traces are left out unless there is somewhere for them."""
    if db is None:
        return Stored()
    from .contents import read_files
    from .database import database_errors, open_database

    with open_database(db) as connection, database_errors(os.fspath(db)):
        return as_input(read_files(connection, scratch), db)


def as_input(files: Iterable[File], db: str | os.PathLike[str]) -> Stored:
    """A stored file is known by where it was, so that the file itself can stand in for it."""
    from ..traces.sources import TraceFile

    folder = folder_of(db)
    texts: dict[str, list[Found]] = {"document": [], "rules": []}
    traces = []
    for file in files:
        if file.role != "trace":
            source = _StoredSource(file.path, file.parts)
            texts[file.role].append(Found(os.path.join(folder, file.key), file.insist, source))
        elif file.copy:
            place = os.path.join(folder, file.key)
            traces.append(TraceFile(Found(place, file.insist), file.path, file.copy))
    return Stored(texts["document"], texts["rules"], traces)


def folder_of(db: str | os.PathLike[str]) -> str:
    return os.path.dirname(os.path.realpath(db))
