"""`load`: puts files in a database, with the relations that follow from them."""

from __future__ import annotations

import os
from collections.abc import Sequence, Set
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from ...analysis.findings import input_findings
from ...analysis.own_rules import rule_errors
from ...analysis.wording import listing
from ...datalog.engines import Engine
from ...datalog.sql import quote
from ...errors import UsageError
from ...reading.inputs import Input
from ...reading.log_options import Fields, LogOptions, Statuses
from ...reading.rule_files import Paths, each_path, read_rules
from ...repository import require_writable_in_place
from ...results.query import Loaded
from ...storing.files import File, folder_of
from ...storing.stored import as_input
from ..pipeline import Rules, Run
from ..request import Gaps, Request

if TYPE_CHECKING:
    from ...storing.database import Connection
    from ..query.tables import Tables
    from .incoming import IncomingFiles

_MOST_FINDINGS = 100


@rule_errors()
def load(
    *sources: Input,
    db: str | os.PathLike[str],
    tokens: Input = (),
    rules: Paths = (),
    forget: Paths = (),
    replace: bool = False,
    fields: Fields = None,
    statuses: Statuses = None,
    where: str | None = None,
    timezone: str | None = None,
    engine: Engine = "duckdb",
) -> Loaded:
    """Add manifests, choreographies and traces to a DuckDB file, all at once or not at all.

    Args:
        sources: files, folders, globs, dicts, data frames or lists. With none, the tables are
            derived again.
        db: the file. It is made if it does not exist.
        rules: rules of your own. They are stored too, and apply wherever the database is used.
        forget: stored files to take out, or folders of them. They need not exist any more.
        replace: forget every file that was loaded before.

    `fields`, `statuses`, `where` and `timezone` are those of `audit`. They are stored with each
    log, and apply again when it is loaded again.

    Raises:
        UsageError: if there is nothing to load, or `db` is locked, newer or not ours.
        InputError: if a rule cannot be used. Any other fault is in `Loaded.findings`.
    """
    # Imported late, because they need DuckDB and a plain `check` loads that while it waits.
    from ...packs.pulse.gathering import gather
    from ...reading.scratch import Scratch
    from ...storing.contents import read_files
    from ...storing.database import create_database, database_errors, open_database
    from .incoming import IncomingFiles
    from .stored_files import StoredFiles

    path, is_refresh = os.fspath(db), not (sources or tokens or rules or replace)
    for written in (path, f"{path}.wal"):
        require_writable_in_place(written)
    rule_paths, logs = list(each_path(rules)), LogOptions.of(fields, statuses, where, timezone)
    with ExitStack() as cleanup:
        scratch = Scratch(cleanup)
        known = {} if replace else _remembered(db, logs)
        inputs = gather([tokens, sources], scratch, logs, [path], known)
        incoming = IncomingFiles(folder_of(db), scratch, logs)
        incoming.add(inputs, read_rules(rule_paths))
        if incoming.errors and (replace or not (incoming.files or os.path.exists(path))):
            raise incoming.errors[0]
        if not (incoming.files or incoming.errors or is_refresh):
            others = f" (passed over: {listing(incoming.passed_over)})" * bool(incoming.passed_over)
            raise UsageError(
                f"nothing to load: found no manifest, choreography, trace or rule{others}"
            )
        undo = cleanup.enter_context(ExitStack())
        if not is_refresh and create_database(db):
            undo.callback(_remove, path)
        with open_database(db, to_write=True) as connection, database_errors(path):
            before = read_files(connection, None if replace else scratch)
            stored_files = StoredFiles(() if replace else before, folder_of(db))
            for each in each_path(forget):
                stored_files.forget(each)
            kept = {file.path for file in stored_files.files}
            stored_files.take(incoming.files)
            gaps, after = Gaps(), stored_files.files
            if is_refresh or [file.row for file in after] != [file.row for file in before]:
                gaps = _store(connection, db, before, after, _tables(after, db, incoming, engine))
            undo.pop_all()
            loops, choreographies, events = (
                _size(connection, name) for name in ("loop", "choreography", "event")
            )
    kept.update(file.path for file in after)
    old = set() if is_refresh else {file.digest for file in before}
    news = {file.path for file in after if file.digest not in old}
    errors = [each for each in gaps.errors if _is_in(each.location.path, news)]
    folders = [*inputs.folders, *filter(os.path.isdir, rule_paths)]
    return Loaded(
        tuple(stored_files.added),
        tuple(stored_files.replaced),
        tuple(stored_files.unchanged),
        tuple(file.path for file in before if file.path not in kept),
        tuple(stored_files.gone_from(folders)),
        len(incoming.passed_over),
        tuple(input_findings([*incoming.errors, *errors], _MOST_FINDINGS)),
        tuple(path for path in gaps.refused if _is_in(path, news)),
        loops,
        choreographies,
        events,
        passed_over_files=tuple(incoming.passed_over),
    )


def _remembered(db: str | os.PathLike[str], given: LogOptions) -> dict[str, LogOptions]:
    """How each log that is stored is to be read now, by its place."""
    from ...storing.contents import read_files
    from ...storing.database import database_errors, open_database

    if not os.path.isfile(db) or not os.path.getsize(db):
        return {}
    with open_database(db, to_write=True) as connection, database_errors(os.fspath(db)):
        logs = [file for file in read_files(connection, None) if file.role == "trace"]
    return {
        log.place(folder_of(db)): given.over(log.options)._replace(is_settled=False) for log in logs
    }


def _tables(
    files: Sequence[File], db: str | os.PathLike[str], incoming: IncomingFiles, engine: Engine
) -> Tables:
    from ...packs.pulse.gathering import Gathered
    from ..query.session import pulse_session
    from ..query.tables import Tables

    stored, inputs = as_input(files, db), Gathered()
    inputs.add_stored(stored)
    inputs.documents = [each for found in stored.documents for each in incoming.parsed(found)]
    rules = Rules.of(read_rules((), stored.rules))
    run = Run(Request(engine=engine), rules, incoming.scratch, is_question=True)
    return Tables(pulse_session(run, inputs))


def _store(
    connection: Connection,
    db: str | os.PathLike[str],
    before: Sequence[File],
    after: Sequence[File],
    tables: Tables,
) -> Gaps:
    from ...storing.contents import write_files
    from ...storing.database import stored_schema, table_names

    made = f"{stored_schema(connection)}.made"
    # Closing the connection takes back a transaction that was not committed.
    connection.begin()
    write_files(connection, before, after)
    for (name,) in connection.execute(f"DELETE FROM {made} RETURNING name").fetchall():
        connection.execute(f"DROP TABLE IF EXISTS {quote(name)}")
    others = set(map(str.lower, table_names(connection)))
    for name in tables.public:
        if name in others:
            raise UsageError(f"{os.fspath(db)} has a table `{name}` of your own; rename it first")
        tables.copy(name, connection)
    connection.execute(f"INSERT INTO {made} SELECT unnest($1)", [tables.public])
    gaps = tables.session.gaps()
    connection.commit()
    return gaps


def _is_in(path: str, files: Set[str]) -> bool:
    """A manifest in an os-pulse database is at FILE#LOOP."""
    return path in files or path.rpartition("#")[0] in files


def _size(connection: Connection, table: str) -> int:
    from ...storing.database import table_names

    if table not in table_names(connection):
        return 0
    return int(connection.execute(f"SELECT count(*) FROM {table}").fetchall()[0][0])


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(os.path.realpath(path))
