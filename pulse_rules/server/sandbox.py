"""`query_facts`: a client's SQL, with no way out and with limits. It runs only in a worker."""

import faulthandler
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import duckdb

from ..commands.query.console import Console, Table, fetch
from ..commands.request import Request
from ..reporting.tables import rows_as_json
from ..storing.database import connect_to
from .database import opened
from .fact_cache import FactCache
from .neighbours import snapshot
from .replies import RefusalError, Reply, as_text
from .settings import Settings

_MEMORY_BYTES = 2**30
_REPLY_CHARACTERS = 2**20
_GRACE_SECONDS = 2
_LOCK = f"""
SET memory_limit = '{_MEMORY_BYTES}B';
SET temp_directory = '';
SET threads = 2;
SET python_enable_replacements = false;
SET autoload_known_extensions = false;
SET allow_persistent_secrets = false;
SET enable_external_access = false;
SET disabled_filesystems = 'LocalFileSystem';
SET lock_configuration = true;
"""


def query_facts(settings: Settings, sql: str, max_rows: int) -> Reply:
    with ExitStack() as cleanup:
        database = cleanup.enter_context(opened(settings.db))
        cleanup.enter_context(snapshot(database))
        facts = FactCache(settings, database, cleanup)
        [table] = _Sandbox(facts, cleanup, max_rows + 1, settings.query_seconds).run(sql)
    rows = list(_within_size(rows_as_json(table.columns, table.rows[:max_rows])))
    if table.rows and not rows:
        raise RefusalError(f"one row has over {_REPLY_CHARACTERS:,} characters; select less")
    return {
        "columns": list(rows[0]) if rows else table.columns,
        "count": len(rows),
        "truncated": len(rows) < len(table.rows),
        "rows": rows,
        **({"warnings": facts.warnings} if facts.warnings else {}),
    }


def _within_size(rows: Iterable[Reply]) -> Iterator[Reply]:
    size = 0
    for row in rows:
        if (size := size + len(as_text(row))) > _REPLY_CHARACTERS:
            return
        yield row


class _Sandbox(Console):
    """The client's text only ever reaches a connection that is already locked."""

    how_to_list = "`SHOW TABLES`"

    def __init__(self, facts: FactCache, cleanup: ExitStack, rows: int, seconds: float) -> None:
        self.tables = facts
        super().__init__(Request(), cleanup)
        self._most_rows, self._seconds = rows, seconds
        self.connection.execute(_LOCK)
        cleanup.callback(lambda: self.connection.close())

    def copy(self, names: Iterable[str]) -> None:
        """Tables arrive through files, so a locked connection is replaced to gain one."""
        self.connection.close()
        self.connection = connect_to()
        super().copy([*self.copied, *names])
        self.connection.execute(_LOCK)

    def statements(self, script: str) -> list[duckdb.Statement]:
        with self._limits():
            statements = super().statements(script)
        if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
            raise RefusalError("give exactly one SELECT statement; the facts are read-only")
        return statements

    def execute(self, statement: str) -> Table | None:
        try:
            with self._limits():
                return fetch(self.connection, statement, self._most_rows)
        except duckdb.InterruptException:
            cause = f"it ran for over {self._seconds:g} s"
        except (duckdb.OutOfMemoryException, MemoryError):
            cause = f"it needed over {_MEMORY_BYTES // 2**30} GiB of memory"
        raise RefusalError(f"the query was stopped: {cause}")

    @contextmanager
    def _limits(self) -> Iterator[None]:
        """One long call of a function hears no interrupt, so the process ends if that fails."""
        alarm = threading.Timer(self._seconds, self.connection.interrupt)
        with open(os.devnull, "w") as nowhere, _memory_capped():
            alarm.start()
            faulthandler.dump_traceback_later(self._seconds + _GRACE_SECONDS, False, nowhere, True)
            try:
                yield
            finally:
                faulthandler.cancel_dump_traceback_later()
                alarm.cancel()


@contextmanager
def _memory_capped() -> Iterator[None]:
    """DuckDB's own limit does not count long strings and lists, so Linux is asked to as well."""
    if sys.platform != "linux":
        yield
        return
    import resource

    with open("/proc/self/statm") as figures:
        in_use = int(figures.read().split()[5]) * resource.getpagesize()
    before = resource.getrlimit(resource.RLIMIT_DATA)
    caps = [in_use + 2 * _MEMORY_BYTES, *(cap for cap in before if cap != resource.RLIM_INFINITY)]
    resource.setrlimit(resource.RLIMIT_DATA, (min(caps), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)
