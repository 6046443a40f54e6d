"""Puts the records of every container into the table `logged`, several batches at a time."""

import os
import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import duckdb

from ....datalog.store import Store
from ....reading.container import Container, DamagedError, Lines, Record, Selection
from ....reading.documents import unreadable
from ....reading.source import as_text
from .parquet import Parquet
from .scripts import insert_events, script

RECORD_SHIFT, PLACE_SHIFT = 32, 12
"""An event's number holds its record's and its place in that record, and leaves room for tokens."""

# Bounds on what one statement reads. Planning it takes as long as reading a megabyte or two does.
_FEWEST_BYTES, _MOST_BYTES = 4 * 2**20, 16 * 2**20
_MOST_READERS = 4


class Intake:
    def __init__(self, store: Store, containers: Sequence[Container]) -> None:
        self._store = store
        self._containers = containers
        self._firsts: list[int] = []
        self._pieces: list[tuple[str, int, bytes]] = []
        self._unsent_bytes = 0
        self._defaults: dict[str, object] = {}
        self._readers = min(max(store.workers, 2), os.cpu_count() or 1, _MOST_READERS)
        self._total_bytes = sum(each.size for each in containers)
        share = self._total_bytes // self._readers or _MOST_BYTES
        self._statement_bytes = min(max(share, _FEWEST_BYTES), _MOST_BYTES)
        self._running: deque[Future[object]] = deque()

    def run(self, only_loop: str | None, report_bytes: Callable[[int, int], object]) -> None:
        self._defaults = {"only_loop": only_loop}
        # Each batch of lines has a thread of its own, and DuckDB's would only get in their way.
        if not any(isinstance(container, Parquet) for container in self._containers):
            self._store.run("SET threads = 1")
        with ThreadPoolExecutor(self._readers) as pool:
            try:
                self._read_all(pool, report_bytes)
                self._send(pool)
                while self._running:
                    self._running.popleft().result()
            except BaseException:
                self._store.interrupt()
                raise
        self._store.commit()
        self._store.run("RESET threads")

    def container_of(self, event: int) -> Container:
        return self._containers[self._index_of(event)]

    def records_of(self, events: Iterable[int]) -> dict[int, Record]:
        """The record that holds each event, by the event's number."""
        wanted: dict[int, list[int]] = defaultdict(list)
        for event in events:
            wanted[self._index_of(event)].append(event)
        found: dict[int, Record] = {}
        for index, its_events in wanted.items():
            numbers = {e: (e >> RECORD_SHIFT) - self._firsts[index] for e in its_events}
            records = self._containers[index].records(set(numbers.values()))
            found |= {event: records[number] for event, number in numbers.items()}
        return found

    def _index_of(self, event: int) -> int:
        return bisect_right(self._firsts, event >> RECORD_SHIFT) - 1

    def _read_all(self, pool: ThreadPoolExecutor, report: Callable[[int, int], object]) -> None:
        done = number = 0
        for container in self._containers:
            self._firsts.append(number)
            try:
                for batch in container.batches():
                    number += batch.records
                    self._take(pool, container, batch, number - batch.records)
                    report(done + container.bytes_read, self._total_bytes)
            except DamagedError as error:
                container.errors.append(unreadable(container.path, error))
            done += container.bytes_read

    def _take(
        self, pool: ThreadPoolExecutor, container: Container, batch: Lines | Selection, first: int
    ) -> None:
        source = as_text(container.path)
        if isinstance(batch, Selection):
            records = (
                f"SELECT ($first::BIGINT + number) << {RECORD_SHIFT} AS event, $source AS source, "
                f"NULL AS status, NULL AS fault, line FROM ({batch.query})"
            )
            parameters = {**batch.parameters, "first": first, "source": source}
            try:
                self._store.run(insert_events(records), (), parameters | self._defaults)
            except (duckdb.OutOfMemoryException, duckdb.InterruptException):
                raise
            except duckdb.Error as error:
                raise DamagedError(error) from None
        elif batch.shape:
            statement = (
                "INSERT INTO logged (event, source, shape, raw, fault) SELECT event, source, "
                "CASE WHEN json_valid(line) THEN $shape END, line, "
                f"CASE WHEN NOT json_valid(line) THEN '#syntax' END FROM (\n{script('lines')}\n)"
            )
            parameters = _as_parameters([(source, first, batch.text)])
            self._store.run(statement, (), {**parameters, "shape": batch.shape})
        else:
            self._pieces.append((source, first, batch.text))
            self._unsent_bytes += len(batch.text)
            if self._unsent_bytes >= self._statement_bytes:
                self._send(pool)

    def _send(self, pool: ThreadPoolExecutor) -> None:
        if len(self._running) >= self._readers:
            self._running.popleft().result()
        if self._pieces:
            self._running.append(pool.submit(self._insert, _as_parameters(self._pieces)))
            self._pieces, self._unsent_bytes = [], 0

    def _insert(self, parameters: dict[str, object]) -> None:
        self._store.begin()
        self._store.run(insert_events(script("lines")), (), parameters | self._defaults)


def _as_parameters(pieces: Sequence[tuple[str, int, bytes]]) -> dict[str, object]:
    sources, firsts, texts = zip(*pieces, strict=True)
    return {"sources": list(sources), "firsts": list(firsts), "pieces": list(map(_valid, texts))}


def _valid(text: bytes) -> bytes:
    """A byte that is not UTF-8 becomes one that is not JSON, and so spoils only its own line."""
    if text.isascii():
        return text
    try:
        text.decode()
    except UnicodeDecodeError:
        return re.sub("[\udc80-\udcff]", "\x01", text.decode(errors="surrogateescape")).encode()
    return text
