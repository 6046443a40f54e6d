"""Finds each loop's earlier self in git. A loop is known by its id, wherever its file is."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ..checking.check import nothing_to_check
from ..checking.choosing import loops_among, rank_of
from ..errors import InputError
from ..lowering.corpus import Corpus
from ..lowering.documents import Entry
from ..reading.discovery import Found
from ..reading.inputs import Input, Item, read_target
from ..reading.parsed import Parsed
from ..reading.revision import Revision
from ..tokens.registry import Registry
from .sides import Sides, read_old_tokens


def sides_in_git(
    corpus: Corpus, ref: str, paths: Sequence[str], manifests: Input, old_tokens: Input
) -> Sides:
    revision = Revision(ref, paths)
    given_registry = read_old_tokens(corpus, old_tokens)
    names = {path: revision.names_under(path) for path in paths}
    # A path that was deleted since is a change to report, not a mistake.
    targets = [
        target
        for target in corpus.finder.find(paths)
        if not (names.get(path := _path_of(target)) and not os.path.lexists(path))
    ]
    later = loops_among(corpus, corpus.add(targets))
    unreadable = {revision.label(revision.name_of(e.location.path)) for e in corpus.errors}
    corpus.read(manifests)

    # A link may lead to a file from outside the paths, and so may `tokens`.
    in_use = [*map(_path_of, targets), *corpus.registry.paths]
    wanted = {*(name for each in names.values() for name in each), *map(revision.name_of, in_use)}
    items = _read(revision, filter(revision.has, wanted))
    missing = {entry.id for entry in later.values()} - set(map(_loop_id, items))
    if missing:
        elsewhere = _read(revision, set(revision.changed_names()) - wanted)
        if moved := [item for item in elsewhere if _loop_id(item) in missing - {None}]:
            items += [*moved, *_of_kind("registry", elsewhere)]

    registry = Registry()
    for item in _of_kind("registry", items):
        registry.add(item.document, item.value)
    old_errors = [*(item for item in items if isinstance(item, InputError)), *registry.finish()]
    known = len(corpus.errors)
    documents = [Parsed(item.document, item.value) for item in _of_kind("manifest", items)]
    earlier = loops_among(corpus, corpus.add(documents))
    old_errors += corpus.errors[known:]
    del corpus.errors[known:]
    if not (later or earlier or corpus.errors):
        raise nothing_to_check(corpus)
    return Sides(
        corpus,
        given_registry if old_tokens else registry,
        list(earlier),
        list(later),
        _pair(earlier, later, revision),
        obscured=[number for number, entry in earlier.items() if entry.path in unreadable],
        old_errors=[error for error in old_errors if error.location.path not in unreadable],
    )


def _path_of(target: Found | Parsed | InputError) -> str:
    return target.location.path if isinstance(target, InputError) else str(target[0])


def _read(revision: Revision, names: Iterable[str]) -> list[Item | InputError]:
    return [item for target in revision.fetch(sorted(names)) for item in read_target(target)]


def _of_kind(kind: str, items: Iterable[Item | InputError]) -> list[Item]:
    return [item for item in items if isinstance(item, Item) and item.kind == kind]


def _loop_id(item: Item | InputError) -> str | None:
    return Entry.of(item).id if isinstance(item, Item) and item.kind == "manifest" else None


def _pair(
    earlier: Mapping[int, Entry], later: Mapping[int, Entry], revision: Revision
) -> dict[int, int]:
    """A loop's highest version follows its highest old one, and another the highest not above it.

    Among copies of one version, that in the same file is the earlier self.
    """
    olds, highest = defaultdict(list), defaultdict[str | None, str](str)
    for number, entry in earlier.items():
        olds[entry.id].append((rank_of(entry), entry.path, number))
    for entry in later.values():
        highest[entry.id] = max(highest[entry.id], rank_of(entry))
    pairs = {}
    for number, entry in later.items():
        rank, same_file = rank_of(entry), revision.label(revision.name_of(entry.path))
        options = [
            (old_rank, path == same_file, old)
            for old_rank, path, old in olds[entry.id]
            if entry.id and (rank == highest[entry.id] or old_rank <= rank)
        ]
        if options:
            pairs[number] = max(options)[-1]
    return pairs
