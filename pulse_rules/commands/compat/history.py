"""Finds each loop's earlier self in git. A loop is known by its id, wherever its file is."""

import os
from collections.abc import Iterable, Mapping, Sequence

from ...analysis.evidence import Entry
from ...errors import InputError
from ...packs.pulse.lowering.corpus import Corpus
from ...packs.pulse.lowering.documents import entry_of
from ...packs.pulse.pack import nothing_to_check
from ...packs.pulse.tokens.registry import Registry
from ...packs.pulse.versions import earlier_selves, highest
from ...reading.discovery import Found
from ...reading.inputs import Input, Item, read_target
from ...reading.parsed import Parsed
from ...reading.revision import Revision
from ..choosing import entries_among, rank_of
from .sides import Sides, read_old_tokens


def sides_in_git(
    corpus: Corpus, ref: str, paths: Sequence[str], manifests: Input, old_tokens: Input
) -> Sides:
    revision = Revision(ref, paths)
    given_registry = read_old_tokens(corpus, old_tokens)
    files = {path: revision.files_under(path) for path in paths}
    # A path that was deleted since is a change to report, not a mistake.
    targets = [
        target
        for target in corpus.finder.find(paths)
        if not (files.get(path := _path_of(target)) and not os.path.lexists(path))
    ]
    later = entries_among(corpus, corpus.add(targets))
    nameless = [
        *(error.location.path for error in corpus.errors),
        *(entry.path for entry in later.values() if entry.id is None),
    ]
    unreadable = {_old_path(revision, path) for path in nameless}
    corpus.read(manifests)
    items = _earlier_items(revision, set().union(*files.values()), later, corpus.registry.paths)

    registry = Registry()
    for item in _of_kind("registry", items):
        registry.add(item.document, item.value)
    old_errors = [*(item for item in items if isinstance(item, InputError)), *registry.finish()]
    known = len(corpus.errors)
    documents = [Parsed(item.document, item.value) for item in _of_kind("manifest", items)]
    earlier = entries_among(corpus, corpus.add(documents))
    old_errors += corpus.errors[known:]
    del corpus.errors[known:]
    if not (later or earlier or corpus.errors):
        raise nothing_to_check(corpus)
    return Sides(
        corpus,
        given_registry if old_tokens else registry,
        list(earlier),
        list(later),
        earlier_selves(earlier, later, {n: _old_path(revision, e.path) for n, e in later.items()}),
        # A new file that cannot be read may be any loop, renamed.
        obscured=[n for n, entry in earlier.items() if {entry.path, None} & unreadable],
        old_errors=[error for error in old_errors if error.location.path not in unreadable],
        paths_now={
            path: revision.path_now(path)
            for item in items
            for path in [item.document.path if isinstance(item, Item) else item.location.path]
        },
    )


def _earlier_items(
    revision: Revision, files: set[str], later: Mapping[int, Entry], registries: Sequence[str]
) -> list[Item | InputError]:
    """What these files held, and whatever else the commit has of today's loops and registries."""
    registry_files = list(map(revision.file_of, registries))
    files = files | set(filter(None, registry_files))
    items = _read(revision, files)
    found = {entry_of(item).id for item in _of_kind("manifest", items)}
    unmatched = {number: entry for number, entry in later.items() if entry.id not in found}
    missing = {name: later[number] for name, number in highest(unmatched).items()}
    changed = revision.changed_files() if missing or None in registry_files else set()
    if None in registry_files:
        items += _of_kind("registry", _read(revision, changed - files))
    if missing:
        elsewhere = changed | revision.files_mentioning(missing)
        moved_from = set(map(revision.label, changed))
        for item in _of_kind("manifest", _read(revision, elsewhere - files)):
            old = entry_of(item)
            # An unchanged file with this very version is a copy, such as a test's fixture.
            new = missing.get(old.id or "")
            if new and (old.path in moved_from or rank_of(old) < rank_of(new)):
                items.append(item)
    return items


def _old_path(revision: Revision, path: str) -> str | None:
    return revision.label(file) if (file := revision.file_of(path)) else None


def _path_of(target: Found | Parsed | InputError) -> str:
    return target.location.path if isinstance(target, InputError) else str(target[0])


def _read(revision: Revision, names: Iterable[str]) -> list[Item | InputError]:
    return [item for target in revision.fetch(sorted(names)) for item in read_target(target)]


def _of_kind(kind: str, items: Iterable[Item | InputError]) -> list[Item]:
    return [item for item in items if isinstance(item, Item) and item.kind == kind]
