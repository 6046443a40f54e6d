"""os-pulse's SQLite file, which several servers of either kind may share."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count, product

from ..errors import UsageError
from ..reading.file_kinds import SQLITE_MAGIC, Holds, holds
from .replies import UnavailableError

FORMAT_VERSION = 1
PATIENCE_SECONDS = 30
"""How long to wait for another process that is writing."""

Database = sqlite3.Connection

_TABLES = {
    "manifests": """
        loop_id TEXT NOT NULL, version TEXT NOT NULL, pulse_protocol_version TEXT NOT NULL,
        owner TEXT, workspace_scope TEXT NOT NULL, manifest_json TEXT NOT NULL,
        parent_loop_id TEXT, registered_at INTEGER NOT NULL,
        conformance_status TEXT, conformance_report TEXT,
        PRIMARY KEY (loop_id, version)""",
    "connections": """
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        from_loop_id TEXT NOT NULL, from_phase_id TEXT NOT NULL,
        to_loop_id TEXT NOT NULL, to_phase_id TEXT,
        token_kind TEXT NOT NULL, transport TEXT NOT NULL, cadence TEXT, delivery TEXT""",
    "invocations": """
        trace_id TEXT NOT NULL, loop_id TEXT NOT NULL, phase_id TEXT NOT NULL, kind TEXT NOT NULL,
        started_at INTEGER NOT NULL, ended_at INTEGER, status TEXT NOT NULL,
        input_hash TEXT, output_hash TEXT, error_message TEXT,
        PRIMARY KEY (trace_id, loop_id, phase_id, started_at)""",
    "signals": """
        id INTEGER PRIMARY KEY AUTOINCREMENT, ce_id TEXT NOT NULL UNIQUE,
        ce_source TEXT NOT NULL, ce_type TEXT NOT NULL, ce_time TEXT NOT NULL,
        token_kind TEXT NOT NULL, trace_id TEXT, correlation_id TEXT, data_json TEXT NOT NULL,
        received_at INTEGER NOT NULL, delivered_to TEXT, delivered_at INTEGER""",
    # The rest are ours. `user_version` is left for os-pulse to use.
    "pulse_rules_format": "version INTEGER PRIMARY KEY",
    "pulse_rules_leases": """
        id INTEGER PRIMARY KEY, holder TEXT NOT NULL,
        taken_at INTEGER NOT NULL, until REAL NOT NULL""",
    "pulse_rules_mentions": "loop_id TEXT NOT NULL, role TEXT NOT NULL, other_id TEXT NOT NULL",
    "pulse_rules_changes": """
        revision INTEGER PRIMARY KEY AUTOINCREMENT, loop_id TEXT, is_indexed INTEGER DEFAULT 0""",
    "pulse_rules_stamp": "stamp INTEGER",
}
_INDEXES = {
    "idx_manifests_owner": "manifests (owner)",
    "idx_manifests_parent": "manifests (parent_loop_id)",
    "idx_connections_from": "connections (from_loop_id)",
    "idx_connections_to": "connections (to_loop_id)",
    "idx_signals_target": "signals (delivered_to, delivered_at)",
    "idx_signals_token": "signals (token_kind)",
    "pulse_rules_mentions_by": "pulse_rules_mentions (loop_id)",
    "pulse_rules_mentions_of": "pulse_rules_mentions (other_id)",
    "pulse_rules_changes_of": "pulse_rules_changes (loop_id)",
    "pulse_rules_changes_unindexed": "pulse_rules_changes (is_indexed)",
}
_NOTE_LOOPS = "INSERT INTO pulse_rules_changes (loop_id)"
_STAMP = "DELETE FROM pulse_rules_stamp; INSERT INTO pulse_rules_stamp VALUES (random())"
# They fire for os-pulse's writes too, which is how what we derive is known to be outdated.
_TRIGGERS = {
    ("manifests", "INSERT"): f"{_NOTE_LOOPS} VALUES (NEW.loop_id)",
    ("manifests", "DELETE"): f"{_NOTE_LOOPS} VALUES (OLD.loop_id)",
    ("manifests", "UPDATE OF loop_id, version, manifest_json"): (
        f"{_NOTE_LOOPS} VALUES (OLD.loop_id), (NEW.loop_id)"
    ),
    **dict.fromkeys(product(("signals", "invocations"), ("INSERT", "DELETE", "UPDATE")), _STAMP),
}


def connect(path: str, patience: float = PATIENCE_SECONDS) -> Database:
    database = sqlite3.connect(path, timeout=patience, isolation_level=None)
    database.row_factory = sqlite3.Row
    database.text_factory = lambda text: text.decode(errors="replace")
    return database


def opened(path: str) -> closing[Database]:
    return closing(connect(path))


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """It takes the write lock first, so that what it reads cannot change before it writes."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def storage_errors() -> Iterator[None]:
    """A full disk or a damaged file is no fault of ours."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
        raise
    except sqlite3.Error as error:
        raise UnavailableError(f"the database cannot be used: {error}") from None
    except OSError as error:
        raise UnavailableError(f"the server cannot use its files: {error}") from None


def is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def pauses(since: float) -> Iterator[float]:
    """How long to sleep after each try at a lock. There is always a first try."""
    for tries in count(1):
        yield min(tries, 50) / 1000
        if time.monotonic() > since + PATIENCE_SECONDS:
            return


def open_for_serving(path: str) -> Database:
    """Makes whatever is missing. The connection never waits for a lock; its caller does.

    Raises UsageError, and changes nothing, if the file is something else or newer.
    """
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        _require_sqlite(path)
        database = connect(path)
        try:
            _prepare(database, path)
        except BaseException:
            database.close()
            raise
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UsageError(f"{path} cannot be used: {cause}") from None
    return database


def _prepare(database: Database, path: str) -> None:
    is_whole = _require_layout(database, path)
    _use_write_ahead_log(database)
    if not is_whole:
        with transaction(database):
            _create_layout(database)
    sync_every_commit(database)
    database.execute("PRAGMA busy_timeout = 0")


def sync_every_commit(database: Database) -> None:
    """A commit then outlasts a power cut. On macOS that takes the second setting too."""
    database.execute("PRAGMA synchronous = FULL")
    database.execute("PRAGMA fullfsync = ON")


def _use_write_ahead_log(database: Database) -> None:
    """SQLite does not wait for this lock by itself, and servers may start together."""
    for pause in pauses(time.monotonic()):
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.Error as error:
            if not is_busy(error):
                raise
        time.sleep(pause)
    raise sqlite3.OperationalError("another process keeps it locked")


def _create_layout(database: Database) -> None:
    for name, columns in _TABLES.items():
        database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    for name, key in _INDEXES.items():
        database.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {key}")
    for (table, event), action in _TRIGGERS.items():
        name = f"pulse_rules_{table}_{event.split()[0].lower()}"
        when = f"AFTER {event} ON {table}"
        database.execute(f"CREATE TRIGGER IF NOT EXISTS {name} {when} BEGIN {action}; END")
    database.execute(f"{_NOTE_LOOPS} SELECT DISTINCT loop_id FROM manifests")
    database.execute("INSERT OR IGNORE INTO pulse_rules_format VALUES (?)", [FORMAT_VERSION])


def _require_sqlite(path: str) -> None:
    """Call this before connecting: to close a file drops every lock that the process has on it."""
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise UsageError(f"{path} is not a file")
    with open(path, "rb") as file:
        head = file.read(len(SQLITE_MAGIC))
    if head not in (b"", SQLITE_MAGIC):
        is_duckdb = holds(head) is Holds.DUCKDB
        advice = "; `serve` does not use the DuckDB file that `load` makes" * is_duckdb
        raise UsageError(f"{path} is not an SQLite database{advice}")


def _require_layout(database: Database, path: str) -> bool:
    """Returns whether it has every table already."""
    with closing(sqlite3.connect(":memory:")) as model:
        _create_layout(model)
        wanted = _columns(model)
    found = _columns(database)
    if "pulse_rules_format" in found:
        [(version,)] = database.execute("SELECT max(version) FROM pulse_rules_format")
        if (version or 0) > FORMAT_VERSION:
            known = f"this release reads up to version {FORMAT_VERSION}; upgrade pulse-rules"
            raise UsageError(f"{path} has the newer format version {version}, and {known}")
    if found and found.keys().isdisjoint(wanted):
        raise UsageError(f"{path} is an SQLite database, but not os-pulse's")
    for table in sorted(found.keys() & wanted.keys()):
        if missing := wanted[table] - found[table]:
            lack = f"`{table}` has no column `{min(missing)}`"
            raise UsageError(f"{path} is not in os-pulse's layout: {lack}")
    return found.keys() >= wanted.keys()


def _columns(database: Database) -> dict[str, set[str]]:
    """Each table's, if it is one of ours: another may be virtual, and need a module."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
    return {
        name: {row[1] for row in database.execute(f"PRAGMA table_info({name})")}
        if name in _TABLES
        else set()
        for (name,) in database.execute(query).fetchall()
    }


def take_copy(path: str, copy: str) -> None:
    """As it is at one moment, without holding up any writer."""
    with opened(path) as source, opened(copy) as target:
        source.backup(target)
