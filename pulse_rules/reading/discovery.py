"""Expands the paths, folders and globs that a user gave into files, each of them once."""

import glob
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..errors import InputError
from ..results import Location
from .documents import JSON_SUFFIXES, YAML_SUFFIXES
from .source import Source

# macOS resource forks and Emacs lock links, which copy the name of the file beside them.
_DROPPINGS = ("._", ".#")


class Found(NamedTuple):
    path: str
    insist: bool
    """The file is meant for us, so it may not be passed over whatever it holds."""
    source: Source | None = None
    """What it holds, if that is not to be read from the disk."""


class Search:
    def __init__(self, suits: Callable[[str], bool]) -> None:
        """`suits` tells by its name whether a file in a folder is worth reading."""
        self._suits: Callable[[str], bool] = lambda name: suits(name) and not is_dropping(name)
        self._seen: set[str] = set()
        self._named: set[str] = set()

    def expect(self, path: str) -> None:
        """Note a path that is named outright, in case a search of a folder finds it first."""
        self._named.add(_identity(path))

    def claim(self, path: str) -> bool:
        """Whether a file has not been found before. From now on it has."""
        is_new = (identity := _identity(path)) not in self._seen
        self._seen.add(identity)
        return is_new

    def expand(self, path: str) -> Iterator[Found | InputError]:
        if not is_pattern(path):
            yield from self._visit(path, _identity(path), os.path.isdir(path))
            return
        matches = sorted(set(_glob(path)))
        if not matches:
            yield InputError("unreadable-file", "no file matches this pattern", Location(path))
        for match in matches:
            is_folder = os.path.isdir(match)
            if is_folder or self._suits(os.path.basename(match)) or not path.endswith("*"):
                yield from self._visit(match, _identity(match), is_folder)

    def _visit(self, path: str, identity: str, is_folder: bool) -> Iterator[Found | InputError]:
        waiting = [(path, identity, is_folder)]
        while waiting:
            path, identity, is_folder = waiting.pop()
            if identity in self._seen:
                continue
            self._seen.add(identity)
            if not is_folder:
                yield Found(path, identity in self._named or is_ours(os.path.basename(path)))
                continue
            try:
                waiting += sorted(_children(path, identity, self._suits), reverse=True)
            except OSError as error:
                message = f"cannot read this folder: {error.strerror}"
                yield InputError("unreadable-file", message, Location(path))


def _glob(pattern: str) -> Iterator[str]:
    """As `glob.glob`, but `**` walks folders as a search does, so a cycle of links ends."""
    parts = pattern.split(os.sep)
    if "**" not in parts:
        wanted = "node_modules" in parts
        yield from (
            m for m in glob.glob(pattern) if wanted or "node_modules" not in m.split(os.sep)
        )
        return
    split = parts.index("**")
    start, rest = os.sep.join([*parts[:split], ""]), os.sep.join(parts[split + 1 :]) or "*"
    folders = {_identity(folder): folder for folder in (glob.glob(start) if start else ["."])}
    waiting = list(folders.items())
    for identity, folder in waiting:
        yield from _glob(rest if folder == "." else os.path.join(glob.escape(folder), rest))
        with suppress(OSError):
            for path, real, is_folder in sorted(_children(folder, identity, lambda _: False)):
                if is_folder and folders.setdefault(real, path) is path:
                    waiting.append((real, path))


def _children(
    folder: str, identity: str, suits: Callable[[str], bool]
) -> Iterator[tuple[str, str, bool]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            is_link = entry.is_symlink()
            is_folder = os.path.isdir(entry) if is_link else entry.is_dir()
            if is_folder:
                wanted = is_searched(entry.name)
            else:
                # A broken link is reported; a pipe or a device would never end.
                readable = (
                    os.path.isfile(entry) or not os.path.exists(entry)
                    if is_link
                    else entry.is_file()
                )
                wanted = readable and suits(entry.name)
            if wanted:
                real = (
                    _identity(entry.path)
                    if is_link
                    else identity.rstrip(os.sep) + os.sep + entry.name
                )
                yield entry.name if folder == "." else entry.path, real, is_folder


def _identity(path: str) -> str:
    return path if "\0" in path else os.path.realpath(path)


def is_pattern(path: str) -> bool:
    return any(wildcard in path for wildcard in "*?[") and not os.path.lexists(path)


def is_searched(folder_name: str) -> bool:
    return not folder_name.startswith(".") and folder_name != "node_modules"


def is_dropping(name: str) -> bool:
    return name.startswith(_DROPPINGS)


def is_ours(name: str) -> bool:
    return ".pulse." in name.lower()


def may_hold_documents(name: str) -> bool:
    return name.lower().endswith(JSON_SUFFIXES + YAML_SUFFIXES) or is_ours(name)
