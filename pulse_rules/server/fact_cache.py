"""The relations that `query_facts` has derived, each kept as a Parquet file until it is outdated.

A relation about single loops is mended, by deriving only the loops that a change touched. Any other
is derived again once something that it reads has changed, or a deadline has passed.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Sequence, Set
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..analysis.own_rules import rule_errors
from ..analysis.public_views import PublicView, is_users
from ..analysis.wording import fingerprint
from ..commands.pipeline import Rules, Run
from ..commands.query.session import session_of
from ..commands.query.tables import Relations, Tables
from ..commands.request import Request
from ..errors import InputError
from ..packs.pulse.traces.options import TraceOptions
from ..reading.inputs import Input
from ..reading.json_reader import read_json
from ..reading.rule_files import read_rules
from ..reading.scratch import Scratch
from ..reading.source import Source
from ..storing.database import Connection, connect_to
from . import neighbours, registry
from .audits import COPY
from .database import Database, opened
from .documents import choreographies
from .settings import Settings

_MOST_WARNINGS = 10
_NAMED_BY_EVENTS = """
SELECT ce_source FROM signals UNION SELECT delivered_to FROM signals WHERE delivered_to IS NOT NULL
UNION SELECT loop_id FROM invocations
"""


class _Scope(Enum):
    """What a relation's rows are derived from."""

    NO_LOOP = auto()
    EACH_LOOP = auto()
    """A loop's rows follow from it and those that send to it."""
    EVENTS = auto()
    """The signals, and the loops that they name."""
    EVERYTHING = auto()


class _Basis(NamedTuple):
    """The state in which a relation was derived."""

    files: str
    """A digest of the rules and choreographies, which are read from the disk for each job."""
    revision: int
    signals: int
    outdated_at: int | None = None
    """In nanoseconds."""
    warnings: Sequence[tuple[str, str]] = ()
    """Each has the path of what could not be read, and the error."""


class FactCache(Relations):
    def __init__(self, settings: Settings, database: Database, cleanup: ExitStack) -> None:
        """The database must stay in one `snapshot` for as long as this is used."""
        self._settings, self._database, self._scratch = settings, database, Scratch(cleanup)
        self._rules = Rules.of(read_rules(settings.rules))
        super().__init__(self._rules)
        self._choreographies = list(choreographies(settings))
        sources = [*self._rules.sources, *(each.document.source for each in self._choreographies)]
        [(signals,)] = database.execute("SELECT coalesce(max(stamp), 0) FROM pulse_rules_stamp")
        files = fingerprint([(source.path, source.data) for source in sources])
        self._basis = _Basis(files, neighbours.revision(database), signals)
        self._as_of = datetime.now(UTC)
        self._now = round(self._as_of.timestamp() * 10**6) * 1000
        self._derivations: dict[object, tuple[Tables, list[InputError]]] = {}
        self._files: dict[str, Path] = {}
        self._warnings: dict[str, None] = {}

    @property
    def warnings(self) -> list[str]:
        """About the input that the relations read so far had to do without."""
        return list(self._warnings)[:_MOST_WARNINGS]

    def as_parquet(self, name: str) -> Path:
        if name not in self._files:
            with rule_errors(self._rules.sources):
                self._files[name], basis = self._current(name)
            self._warnings |= dict.fromkeys(error for _, error in basis.warnings)
        return self._files[name]

    def _current(self, name: str) -> tuple[Path, _Basis]:
        scope, kept = self._scope_of(self.known[name]), Path(self._settings.cache, name)
        wanted = self._basis._replace(
            revision=0 if scope is _Scope.NO_LOOP else self._basis.revision,
            signals=self._basis.signals if scope in (_Scope.EVENTS, _Scope.EVERYTHING) else 0,
        )
        # A copy, since another worker may replace the file at any moment.
        old, basis = self._scratch.file(), None
        with suppress(FileNotFoundError):
            basis = self._basis_of(shutil.copyfile(kept, old))
        if basis and basis[:3] == wanted[:3] and self._now <= (basis.outdated_at or self._now):
            return old, basis
        can_mend = basis and basis.files == wanted.files and basis.revision < wanted.revision
        if basis and can_mend and scope is _Scope.EACH_LOOP:
            rows, basis = self._mended(name, old, basis, wanted)
        else:
            rows, basis = self._derived(name, scope, wanted)
        metadata = f"KV_METADATA {{basis: {_quoted(json.dumps(basis))}}}"
        self._duckdb.execute(
            f"COPY ({rows}) TO {_quoted(new := self._scratch.file())} (FORMAT parquet, {metadata})"
        )
        os.replace(shutil.copyfile(new, self._scratch.file()), kept)
        return new, basis

    def _scope_of(self, view: PublicView) -> _Scope:
        columns = [column.name for column in view.columns]
        is_ours = view.name in self.public and not is_users(view.source.name)
        if not is_ours or "subject" in columns:
            return _Scope.EVERYTHING
        if "event" in columns:
            return _Scope.EVENTS
        return _Scope.EACH_LOOP if columns[0] == "loop_id" else _Scope.NO_LOOP

    def _derived(self, name: str, scope: _Scope, wanted: _Basis) -> tuple[str, _Basis]:
        """A query for all its rows."""
        if scope is _Scope.EVENTS:
            tables, errors = self._derivation(self._named_by_events(), with_signals=True)
        else:
            loops = set[str]() if scope is _Scope.NO_LOOP else None
            tables, errors = self._derivation(loops, with_signals=scope is _Scope.EVERYTHING)
        rows = f"FROM read_parquet({_quoted(tables.as_parquet(name))}, hive_partitioning = false)"
        deadline = None
        if scope is _Scope.EVERYTHING:
            left: list[Any] = tables.session.model.rows("time_left", limit=1)
            deadline = self._now + int(left[0][0]) if left else None
        return rows, wanted._replace(outdated_at=deadline, warnings=_as_warnings(errors))

    def _mended(self, name: str, old: Path, basis: _Basis, wanted: _Basis) -> tuple[str, _Basis]:
        touched = neighbours.touched_since(self._database, basis.revision)
        loops = neighbours.with_senders(self._database, touched)
        tables, errors = self._derivation(loops, with_signals=False)
        ids = f"(SELECT unnest({_quoted(json.dumps(sorted(touched)))}::JSON::VARCHAR[]))"
        kept, new = (
            f"FROM read_parquet({_quoted(file)}, hive_partitioning = false)"
            for file in (old, tables.as_parquet(name))
        )
        rows = f"{kept} WHERE loop_id NOT IN {ids} UNION ALL {new} WHERE loop_id IN {ids}"
        still_unread = [
            (path, error) for path, error in basis.warnings if _loop_in(path) not in loops
        ]
        warnings = [*still_unread, *_as_warnings(errors)]
        return f"{rows} ORDER BY ALL", wanted._replace(warnings=warnings)

    def _derivation(
        self, loop_ids: Set[str] | None, *, with_signals: bool
    ) -> tuple[Tables, list[InputError]]:
        """Of these loops, or of all."""
        key = (None if loop_ids is None else frozenset(loop_ids), with_signals)
        if key not in self._derivations:
            sources = [*self._loops(loop_ids), *self._choreographies]
            sources += [self._signals] * with_signals
            request = Request(sources, **self._settings.check_options)
            run = Run(request, self._rules, self._scratch, is_question=True)
            session = session_of(run, TraceOptions(as_of=self._as_of))
            self._derivations[key] = Tables(session), session.analysis.input_errors()
        return self._derivations[key]

    def _loops(self, loop_ids: Set[str] | None) -> Iterable[Input]:
        database = self._database
        for loop in (
            registry.every_version(database)
            if loop_ids is None
            else registry.versions_of(database, *loop_ids)
        ):
            try:
                yield read_json(Source(f"{COPY}#{loop.name}", loop.text.encode()))
            except InputError as error:
                yield error

    def _named_by_events(self) -> set[str]:
        """And a few more. Each spelling of a source has the loop's id between these marks."""
        texts = (str(text) for (text,) in self._database.execute(_NAMED_BY_EVENTS))
        parts = (part for text in texts for part in (text, *re.split("[/:#?]", text)))
        others = (loop.loop_id for loop in neighbours.bystanders(self._database))
        return {*(spelling for part in parts for spelling in (part, unquote(part))), *others}

    @cached_property
    def _signals(self) -> str:
        """A copy of the file that has nothing else to read."""
        with opened(COPY) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            for table in ("signals", "invocations"):
                rows = self._database.execute(f"SELECT rowid, * FROM {table}")
                _, *names = (json.dumps(column[0]) for column in rows.description)
                columns, marks = ", ".join(names), "?, " * len(names)
                copy.execute(f"CREATE TABLE {table} ({columns})")
                copy.execute("BEGIN")
                copy.executemany(f"INSERT INTO {table} (rowid, {columns}) VALUES ({marks}?)", rows)
                copy.execute("COMMIT")
        return COPY

    @cached_property
    def _duckdb(self) -> Connection:
        return self._scratch.cleanup.enter_context(connect_to())

    def _basis_of(self, file: Path) -> _Basis:
        query = "SELECT decode(value) FROM parquet_kv_metadata($1) WHERE key = 'basis'"
        [(text,)] = self._duckdb.execute(query, [str(file)]).fetchall()
        return _Basis(*json.loads(text))


def _quoted(text: Path | str) -> str:
    """COPY takes no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


def _loop_in(path: str) -> str:
    return path.removeprefix(f"{COPY}#").rpartition("@")[0]


def _as_warnings(errors: Iterable[InputError]) -> list[tuple[str, str]]:
    return [(error.location.path, str(error)) for error in errors]
