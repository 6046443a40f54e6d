"""Finds and reads users' own rule files."""

import os
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ..errors import InputError, UsageError
from ..repository import Repository
from .discovery import Found, Search
from .documents import open_source
from .file_kinds import CASES_SUFFIXES, RULE_SUFFIX, Named
from .source import Source

Paths: TypeAlias = str | os.PathLike[str] | Iterable["Paths"]
"""A file, a folder, a glob, or a list of these."""


def cases_beside(rule_file: str) -> list[str]:
    stem = rule_file[: -len(RULE_SUFFIX)]
    return _existing(stem + suffix for suffix in CASES_SUFFIXES)


def rules_beside(case_file: str) -> list[str]:
    return _existing([case_file.rsplit(".", 2)[0] + RULE_SUFFIX])


def _existing(paths: Iterable[str]) -> list[str]:
    """Nobody named these, so a link among them is held to its repository."""
    return [
        Repository.around(os.path.dirname(path)).require(path, "replace it with the file itself")
        for path in filter(os.path.isfile, paths)
    ]


def read_rules(paths: Paths, stored: Iterable[Found] = ()) -> list[Source]:
    """Each file once. One that is given stands in for its stored copy."""
    search, sources = Search(Named.RULES.fits), []
    for path in each_path(paths):
        if not any(Search(Named.RULES.fits).expand(path)):
            raise UsageError(f"{path} holds no {RULE_SUFFIX} file")
        for found in search.expand(path):
            if isinstance(found, InputError):
                raise found
            sources.append(open_source(found.path))
    return sources + [each.source for each in stored if each.source and search.claim(each.path)]


def each_path(paths: Paths) -> Iterator[str]:
    if isinstance(paths, str | os.PathLike):
        yield os.fspath(paths)
    else:
        for each in paths:
            yield from each_path(each)
