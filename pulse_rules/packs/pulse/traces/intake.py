"""Puts the records of every container into the table `logged`, several batches at a time."""

import json
import os
import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import duckdb

from ....datalog.store import Store
from ....reading.container import Container, DamagedError, Lines, Record, Rows
from ....reading.documents import unreadable
from ....reading.source import as_text
from .containers.tables import Table
from .fields.names import rare_keys_in
from .fields.statements import Statements
from .numbering import RECORD_SHIFT
from .scripts import script
from .sources import Log

# Bounds on what one statement reads. Planning it takes as long as reading a megabyte or two does.
_FEWEST_BYTES, _MOST_BYTES = 4 * 2**20, 16 * 2**20
_MOST_READERS = 4
_SNIFFED_BYTES = 2**14

_SET_ASIDE = """
INSERT INTO logged (event, source, shape, raw, fault)
SELECT
    event, source, CASE WHEN json_valid(line) THEN $shape END, line,
    CASE WHEN NOT json_valid(line) THEN '#syntax' END
FROM (
{lines}
)
"""
_ROWS = f"""
SELECT ($first::BIGINT + number) << {RECORD_SHIFT} AS event, $source::log AS source, *
FROM ({{query}})
"""

_Piece = tuple[dict[str, Any], int, bytes]
"""Its `log` as tables.sql has it, its first record's number, and its text."""


class Intake:
    def __init__(self, store: Store, logs: Sequence[Log], statements: Statements) -> None:
        self._store, self._logs, self._statements = store, logs, statements
        self.firsts: list[int] = []
        """The number of each file's first record."""
        self._pieces: list[_Piece] = []
        self._seen: set[str] = set()
        self._unsent_bytes = 0
        self._readers = min(max(store.workers, 2), os.cpu_count() or 1, _MOST_READERS)
        self._total_bytes = sum(log.container.size for log in logs)
        share = self._total_bytes // self._readers or _MOST_BYTES
        self._statement_bytes = min(max(share, _FEWEST_BYTES), _MOST_BYTES)
        self._running: deque[Future[object]] = deque()

    def run(self, report_bytes: Callable[[int, int], object]) -> None:
        # Each batch of lines has a thread of its own, and DuckDB's would only get in their way.
        if not any(isinstance(log.container, Table) for log in self._logs):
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
        return self._logs[self._index_of(event)].container

    def records_of(self, events: Iterable[int]) -> dict[int, Record]:
        """The record that holds each event, by the event's number."""
        wanted: dict[int, list[int]] = defaultdict(list)
        for event in events:
            wanted[self._index_of(event)].append(event)
        found: dict[int, Record] = {}
        for index, its_events in wanted.items():
            numbers = {e: (e >> RECORD_SHIFT) - self.firsts[index] for e in its_events}
            records = self._logs[index].container.records(set(numbers.values()))
            found |= {event: records[number] for event, number in numbers.items()}
        return found

    def _index_of(self, event: int) -> int:
        return bisect_right(self.firsts, event >> RECORD_SHIFT) - 1

    def _read_all(self, pool: ThreadPoolExecutor, report: Callable[[int, int], object]) -> None:
        done = number = 0
        for log in self._logs:
            self.firsts.append(number)
            container, source = log.container, self._source_of(log)
            try:
                for batch in container.batches():
                    first, number = number, number + batch.records
                    if isinstance(batch, Rows):
                        self._take_rows(batch, log, source, first)
                    else:
                        self._take_lines(pool, batch, log, (source, first, batch.text))
                    report(done + container.bytes_read, self._total_bytes)
            except (duckdb.OutOfMemoryException, duckdb.InterruptException):
                raise
            except (DamagedError, duckdb.Error) as error:
                if not isinstance(error, DamagedError) and not isinstance(container, Table):
                    raise
                container.errors.append(unreadable(container.path, error))
            done += container.bytes_read

    def _source_of(self, log: Log) -> dict[str, Any]:
        return {
            "name": as_text(log.name),
            "dialect": self._statements.number_of(log.options),
            "folders": json.dumps(log.folders),
            "has_prose": log.container.has_prose,
        }

    def _take_rows(self, rows: Rows, log: Log, source: dict[str, Any], first: int) -> None:
        records = _ROWS.format(query=rows.query)
        statement = self._statements.for_table(
            records, source["dialect"], rows.columns, log.folders
        )
        self._store.run(statement, (), {**rows.parameters, "first": first, "source": source})

    def _take_lines(self, pool: ThreadPoolExecutor, lines: Lines, log: Log, piece: _Piece) -> None:
        if lines.shape:
            statement = _SET_ASIDE.format(lines=script("lines"))
            self._store.run(statement, (), {**_as_parameters([piece]), "shape": lines.shape})
            return
        if self._pieces and self._pieces[0][0]["dialect"] != piece[0]["dialect"]:
            self._send(pool)
        self._pieces.append(piece)
        self._seen |= log.container.fallbacks | rare_keys_in(lines.text[:_SNIFFED_BYTES])
        self._unsent_bytes += len(lines.text)
        if self._unsent_bytes >= self._statement_bytes:
            self._send(pool)

    def _send(self, pool: ThreadPoolExecutor) -> None:
        if len(self._running) >= self._readers:
            self._running.popleft().result()
        if self._pieces:
            dialect = self._pieces[0][0]["dialect"]
            statement = self._statements.for_json(script("lines"), dialect, self._seen)
            self._running.append(pool.submit(self._insert, statement, _as_parameters(self._pieces)))
            self._pieces, self._seen, self._unsent_bytes = [], set(), 0

    def _insert(self, statement: str, parameters: dict[str, object]) -> None:
        self._store.begin()
        self._store.run(statement, (), parameters)


def _as_parameters(pieces: Sequence[_Piece]) -> dict[str, object]:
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
