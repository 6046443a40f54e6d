"""Picks the one document that a command's argument means: a file's, or `ID[@VERSION]`."""

import os
from collections.abc import Iterable, Sequence

from ..analysis.evidence import Entry
from ..analysis.wording import listing
from ..errors import UsageError
from ..ordering import version_rank
from ..packs.pulse.lowering.corpus import Corpus
from ..packs.pulse.pack import nothing_to_check
from ..packs.pulse.versions import highest
from ..reading.file_kinds import JSON_SUFFIXES, YAML_SUFFIXES
from ..reading.inputs import Input
from ..reading.source import STANDARD_INPUT
from ..results.findings import full_name

_PLURALS = {"loop": "loops", "choreography": "choreographies"}


def as_name(given: Input) -> str | None:
    """The argument, if it is to be looked up and not read."""
    if not isinstance(given, str):
        return None
    spelt_as_file = os.sep in given or given.endswith(JSON_SUFFIXES + YAML_SUFFIXES)
    return None if spelt_as_file or given == STANDARD_INPUT or os.path.isfile(given) else given


def choose(corpus: Corpus, given: Input, manifests: Input, kind: str = "loop") -> int:
    """Read both, and return the number of the document that was asked for."""
    name = as_name(given) if manifests else None
    numbers = corpus.read(given) if name is None else []
    others = corpus.read(manifests)
    if errors := [*corpus.errors, *corpus.registry.finish()]:
        raise errors[0]
    return only_one(corpus, numbers, kind) if name is None else look_up(name, corpus, others, kind)


def entries_among(corpus: Corpus, numbers: Iterable[int], kind: str = "loop") -> dict[int, Entry]:
    return {n: corpus.entries[n] for n in numbers if corpus.entries[n].kind == kind}


def only_one(corpus: Corpus, numbers: Sequence[int], kind: str = "loop") -> int:
    entries = entries_among(corpus, numbers, kind)
    if not numbers:
        raise nothing_to_check(corpus)
    if len(entries) != 1:
        found = entries or {number: corpus.entries[number] for number in numbers}
        if len({(entry.id, entry.version) for entry in found.values()}) < len(found):
            raise UsageError(f"expected one {kind}, but found {len(found)}; name one file")
        other = "" if entries else f"the {found[numbers[0]].kind} "
        raise UsageError(f"expected one {kind}, but found {other}{_listing(found.values())}")
    return min(entries)


def by_prefix(prefix: str, ids: Iterable[str]) -> set[str]:
    """The id itself, if it is one of these, or else all that start with it."""
    matches = {each for each in ids if each.startswith(prefix)}
    return {prefix} if prefix in matches else matches


def look_up(name: str, corpus: Corpus, numbers: Sequence[int], kind: str = "loop") -> int:
    """The one with this id, or with the only id that starts this way; by default its highest."""
    entries = entries_among(corpus, numbers, kind)
    prefix, _, version = name.partition("@")
    ids = by_prefix(prefix, (entry.id for entry in entries.values() if entry.id))
    family = {number: entry for number, entry in entries.items() if entry.id in ids}
    if len(ids) > 1:
        raise UsageError(f"`{name}` matches several {_PLURALS[kind]}: {_listing(family.values())}")
    matches = {n: entry for n, entry in family.items() if version in ("", entry.version)}
    if not matches:
        what = "its versions" if family else f"the {_PLURALS[kind]}"
        unread = f"; {corpus.errors[0]}" if corpus.errors else ""
        known = _listing((family or entries).values())
        raise UsageError(f"`{name}` is not found; {what} are {known}{unread}")
    [first] = highest(matches).values()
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
