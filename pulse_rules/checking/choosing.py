"""Picks the one document that a command's argument means: a file's, or `ID[@VERSION]`."""

import os
from collections.abc import Iterable, Sequence

from ..errors import UsageError
from ..lowering.corpus import Corpus
from ..lowering.documents import Entry
from ..lowering.values import version_rank
from ..reading.documents import JSON_SUFFIXES, STANDARD_INPUT, YAML_SUFFIXES
from ..reading.inputs import Input
from ..results import full_name
from .check import nothing_to_check
from .wording import listing


def as_name(given: Input) -> str | None:
    """The argument, if it is to be looked up and not read."""
    if not isinstance(given, str):
        return None
    spelt_as_file = os.sep in given or given.endswith(JSON_SUFFIXES + YAML_SUFFIXES)
    return None if spelt_as_file or given == STANDARD_INPUT or os.path.isfile(given) else given


def loops_among(corpus: Corpus, numbers: Iterable[int]) -> dict[int, Entry]:
    return {n: corpus.entries[n] for n in numbers if corpus.entries[n].kind == "loop"}


def only_one(corpus: Corpus, numbers: Sequence[int]) -> int:
    loops = loops_among(corpus, numbers)
    if not loops:
        raise nothing_to_check(corpus)
    if len(loops) > 1:
        raise UsageError(f"expected one loop, but found {_listing(loops.values())}")
    return min(loops)


def look_up(name: str, corpus: Corpus, numbers: Sequence[int]) -> int:
    """The loop with this id, or with the only id that starts this way; by default its highest."""
    loops = loops_among(corpus, numbers)
    prefix, _, version = name.partition("@")
    ids = {entry.id for entry in loops.values() if entry.id and entry.id.startswith(prefix)}
    ids = {prefix} if prefix in ids else ids
    family = {number: entry for number, entry in loops.items() if entry.id in ids}
    if len(ids) > 1:
        raise UsageError(f"`{name}` matches several loops: {_listing(family.values())}")
    matches = {n: entry for n, entry in family.items() if version in ("", entry.version)}
    if not matches:
        what = "its versions" if family else "the loops"
        unread = f"; {corpus.errors[0]}" if corpus.errors else ""
        known = _listing((family or loops).values())
        raise UsageError(f"`{name}` is not found; {what} are {known}{unread}")
    first = max(matches, key=lambda number: rank_of(matches[number]))
    for other in matches.values():
        chosen = matches[first]
        if other.version == chosen.version and other.document.reread() != chosen.document.reread():
            places = f"{chosen.document.locate()} and {other.document.locate()}"
            raise UsageError(f"`{name}` has two different contents, at {places}; name a file")
    return first


def rank_of(entry: Entry) -> str:
    return version_rank(entry.version or "")


def _listing(entries: Iterable[Entry]) -> str:
    ordered = sorted(entries, key=lambda entry: (entry.name, rank_of(entry)))
    return listing(list(dict.fromkeys(full_name(entry.name, entry.version) for entry in ordered)))
