"""Asks the rules of rules/versions/ which versions a command is about."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache
from typing import Any

from ...analysis.evidence import Entry
from ...analysis.rulebook import cached_rulebook
from ...datalog.engines import evaluate
from ...datalog.program import Program
from ...datalog.syntax import Row
from ...ordering import version_rank
from ...reading.source import as_text
from ...resources import DATA

_FILES = (
    *("facts/common/findings.dl", "facts/versions/releases.dl"),
    *("rules/pulse/core/versions.dl", "rules/versions/pairing.dl"),
)


def highest(entries: Mapping[int, Entry]) -> dict[str, int]:
    """For each id, the first document with its highest version."""
    only = {entry.id: number for number, entry in entries.items() if entry.id}
    # With one document to an id there is nothing to choose, and that is the usual case.
    if len(only) == len(entries):
        return only
    chosen = (number for _, number, _ in _ask("highest", _releases("new", entries, {})))
    return {entries[number].name: number for number in chosen}


def earlier_selves(
    earlier: Mapping[int, Entry], later: Mapping[int, Entry], former_paths: Mapping[int, str | None]
) -> dict[int, int]:
    """The old manifest to compare each new one with. `former_paths` are those of the new ones."""
    paths = {number: entry.path for number, entry in earlier.items()}
    releases = [*_releases("old", earlier, paths), *_releases("new", later, former_paths)]
    return dict(_ask("earlier_self", releases))


def _releases(
    side: str, entries: Mapping[int, Entry], paths: Mapping[int, str | None]
) -> Iterator[Row]:
    for number, entry in entries.items():
        if entry.id:
            texts = (entry.id, version_rank(entry.version or ""), paths.get(number) or "")
            yield (number, side, *map(as_text, texts))


def _ask(relation: str, releases: Iterable[Row]) -> list[Any]:
    with closing(evaluate(_program(), {"release": list(releases)})) as model:
        return model.rows(relation)


@cache
def _program() -> Program:
    return cached_rulebook({name: DATA / name for name in _FILES}).program
