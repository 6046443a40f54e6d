"""Lowers a list of files, in several processes if it is long."""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise

from ....analysis.evidence import Entry
from ....analysis.facts import Facts, discard, pack
from ....datalog.packed import PackedRows
from ....errors import InputError
from ....reading.discovery import Found
from ....reading.inputs import Item, Target, read_target
from ....reading.source import STANDARD_INPUT
from .documents import Settings, entry_of, lower_document

# Few enough that their rows are still in the processor's cache when they are packed.
_DOCUMENTS_PER_BATCH = 128
# This many are worth a process of their own, and too many to keep in memory.
_MANY_FILES = 1000
_NUMBERS_PER_SHARD = 2**32


class Shard:
    """What some consecutive files came to. Its documents are numbered from `first_number`."""

    def __init__(self, targets: Sequence[Target], first_number: int, settings: Settings) -> None:
        self.facts: dict[str, PackedRows] = {}
        self.entries: dict[int, Entry] = {}
        self.registries: list[Item] = []
        self.errors: list[InputError] = []
        self.passed_over = 0

        batch: Facts = defaultdict(list)
        for items in map(read_target, targets):
            self.passed_over += not items
            for item in items:
                if isinstance(item, InputError):
                    self.errors.append(item)
                elif item.kind == "registry":
                    self.registries.append(item)
                else:
                    self._lower(batch, first_number + len(self.entries), item, settings)
                    if len(targets) >= _MANY_FILES:
                        item.document.source.release()
        pack(batch, self.facts)

    def _lower(self, batch: Facts, number: int, item: Item, settings: Settings) -> None:
        entry = entry_of(item)
        try:
            lower_document(batch, number, entry, item.value, settings)
        except InputError as error:
            discard(batch, number)
            self.errors.append(error)
            return
        self.entries[number] = entry
        if len(self.entries) % _DOCUMENTS_PER_BATCH == 0:
            pack(batch, self.facts)


def lower_targets(
    targets: Sequence[Target],
    first_number: int,
    settings: Settings,
    jobs: int,
    while_waiting: Callable[[], object] | None = None,
) -> list[Shard]:
    """Shards in the order of their files. Document numbers increase, with gaps between shards.

    Workers start later and must send their results back, so `while_waiting` runs for free.
    """
    count = min(jobs, len(targets) // _MANY_FILES)
    if count < 2 or not _can_fork(targets):
        return [Shard(targets, first_number, settings)]

    from .forking import forked

    bounds = [len(targets) * index // count for index in range(count + 1)]
    own, *others = (
        partial(Shard, targets[start:end], first_number + index * _NUMBERS_PER_SHARD, settings)
        for index, (start, end) in enumerate(pairwise(bounds))
    )
    with ExitStack() as workers:
        results = [workers.enter_context(forked(each)) for each in others]
        first = own()
        if while_waiting:
            while_waiting()
        return [first, *(result() for result in results)]


def _can_fork(targets: Sequence[Target]) -> bool:
    """A fresh interpreter would cost more than it saves, and a worker has no standard input."""
    from multiprocessing import current_process

    # A daemonic process, such as a Pool's worker, may start no other.
    if current_process().daemon:
        return False
    reads_input = any(isinstance(each, Found) and each.path == STANDARD_INPUT for each in targets)
    return sys.platform == "linux" and threading.active_count() == 1 and not reads_input
