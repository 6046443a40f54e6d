"""The registered manifests: the tables `manifests` and `connections`."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..datalog.errors import did_you_mean
from ..errors import InputError
from ..ordering import version_rank
from ..packs.pulse.lowering.dialect import is_dialect, signals_of
from ..reading.json_reader import read_json
from ..reading.parsed import Parsed
from ..reading.source import Source
from ..results.findings import full_name
from ..validation.schema import MANIFEST_SCHEMA, bundled, readable_shape
from .database import Database, transaction
from .replies import RefusalError, Reply, as_text

_SELECT = """
SELECT loop_id, version, CAST(manifest_json AS TEXT), conformance_status,
    CAST(conformance_report AS TEXT)
FROM manifests
"""
_FILTER = """
FROM manifests
WHERE (:owner = '' OR owner = :owner) AND (:parent = '' OR parent_loop_id = :parent)
"""
_LIST = f"""
SELECT loop_id, version, pulse_protocol_version, owner, workspace_scope, parent_loop_id,
    registered_at, conformance_status
{_FILTER} ORDER BY registered_at DESC, rowid DESC LIMIT :limit OFFSET :offset
"""
_REGISTER = """
INSERT OR REPLACE INTO manifests (
    loop_id, version, pulse_protocol_version, owner, workspace_scope, manifest_json,
    parent_loop_id, registered_at, conformance_status, conformance_report
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
_CONNECT = f"""
INSERT INTO connections (
    from_loop_id, from_phase_id, to_loop_id, to_phase_id, token_kind, transport, cadence, delivery
) VALUES ({", ".join("?" * 8)})
"""
_REPORT = """
UPDATE manifests SET conformance_status = ?, conformance_report = ?
WHERE loop_id = ? AND version = ? AND CAST(manifest_json AS TEXT) = ?
"""


class Link(NamedTuple):
    """A connection between loops, as its table has it."""

    from_loop_id: str
    from_phase_id: str
    to_loop_id: str
    to_phase_id: str | None
    token_kind: str
    transport: str
    cadence: str | None
    delivery: str | None


class Registered(NamedTuple):
    """One version of a loop."""

    loop_id: str
    version: str
    text: str
    status: str | None
    report: str | None

    @property
    def name(self) -> str:
        return full_name(self.loop_id, self.version)

    def parse(self) -> Parsed:
        """Raises InputError if the row is damaged."""
        return read_json(Source(self.name, self.text.encode()))

    def readable(self) -> dict[str, Any] | None:
        """The manifest, if its fields have the types that they should."""
        with suppress(InputError):
            if readable_shape().accepts(manifest := self.parse().value):
                return dict(manifest)
        return None

    def is_valid(self) -> bool:
        return bundled(MANIFEST_SCHEMA).accepts(self.readable())

    def links(self, manifest: dict[str, Any] | None = None) -> Iterator[Link]:
        """`manifest` is its own, if the caller has read that already."""
        for each in connections_of(self.readable() or {} if manifest is None else manifest):
            yield Link(
                *(self.loop_id, each["emit_phase"], each["to_loop"], each.get("to_phase")),
                *(each["token"], each.get("envelope", "cloudevents.v1")),
                *(each.get("cadence"), each.get("delivery")),
            )


def connections_of(manifest: dict[str, Any]) -> list[dict[str, str]]:
    embodied = signals_of(manifest) if is_dialect(manifest) else ()
    return [*manifest.get("connections", ()), *embodied]


def every_version(database: Database) -> list[Registered]:
    return _ordered(database.execute(_SELECT))


def versions_of(database: Database, *loop_ids: str) -> list[Registered]:
    query = f"{_SELECT} WHERE loop_id IN (SELECT value FROM json_each(?))"
    return _ordered(database.execute(query, [json.dumps(loop_ids)]))


def version_of(database: Database, loop_id: str, version: str) -> Registered | None:
    return next((each for each in versions_of(database, loop_id) if each.version == version), None)


def mentioning(database: Database, text: str) -> list[Registered]:
    """Those whose stored report has this in it."""
    return _ordered(database.execute(f"{_SELECT} WHERE instr(conformance_report, ?)", [text]))


def highest(loops: Iterable[Registered]) -> list[Registered]:
    """Of each loop, given the order in which this module lists them."""
    return list({each.loop_id: each for each in loops}.values())


def undamaged(loops: Iterable[Registered]) -> Iterator[Parsed]:
    """A damaged row is reported when its own loop is asked about."""
    for loop in loops:
        with suppress(InputError):
            yield loop.parse()


def _ordered(rows: Iterable[sqlite3.Row]) -> list[Registered]:
    loops = (Registered(*row) for row in rows)
    return sorted(loops, key=lambda each: (each.loop_id, version_rank(each.version), each.version))


def find(database: Database, name: str, version: str = "") -> Registered:
    """`name` is `LOOP_ID[@VERSION]`. With no version, it means the highest."""
    loop_id, _, named = name.partition("@")
    asked = {"loop_id": name, **({"version": version} if version else {})}
    if named and version and named != version:
        raise RefusalError("`loop_id` and `version` name different versions", **asked)
    if not (family := versions_of(database, loop_id)):
        known = (each for (each,) in database.execute("SELECT DISTINCT loop_id FROM manifests"))
        advice = f"`list_loops` gives the registered ones{did_you_mean(loop_id, known)}"
        raise RefusalError("loop not found", **asked, help=advice)
    if matches := [each for each in family if (named or version) in ("", each.version)]:
        return matches[-1]
    advice = f"its versions are {', '.join(each.version for each in family)}"
    raise RefusalError("loop not found", **asked, help=advice)


def list_loops(
    database: Database, limit: int, offset: int = 0, owner: str = "", parent_loop: str = ""
) -> Reply:
    asked = {"owner": owner, "parent": parent_loop, "limit": limit, "offset": offset}
    loops = list(map(dict, database.execute(_LIST, asked)))
    [(total,)] = database.execute(f"SELECT count(*) {_FILTER}", asked)
    return {"count": len(loops), "total": total, "loops": loops}


def resolve_phase(database: Database, loop_id: str, phase_id: str, version: str = "") -> Reply:
    loop = find(database, loop_id, version)
    if (manifest := loop.readable()) is None:
        raise RefusalError(f"{loop.name} is malformed; `run_conformance` says how")
    for phase in manifest["phases"]:
        if phase["id"] == phase_id:
            scope = {field: manifest.get(field, {}) for field in ("substrates", "invariants")}
            return {"phase": phase, **scope}
    advice = f"its phases are {', '.join(phase['id'] for phase in manifest['phases'])}"
    raise RefusalError("phase not found", loop_id=loop_id, phase_id=phase_id, help=advice)


def register(
    database: Database,
    manifest: dict[str, Any],
    report: Reply,
    may_replace: Callable[[Registered], bool],
) -> bool:
    """Returns whether that version was there before. `connections` follows the highest version."""
    loop_id, version = manifest["loop_id"], manifest["version"]
    row = (
        *(loop_id, version, manifest.get("pulse_protocol_version", ""), manifest.get("owner")),
        *(manifest.get("workspace_scope", "required"), as_text(manifest)),
        *(manifest.get("nesting", {}).get("parent_loop"), int(time.time())),
        *(report["overall"], as_text(report)),
    )
    with transaction(database):
        earlier = version_of(database, loop_id, version)
        if earlier and earlier.readable() != manifest and not may_replace(earlier):
            raise RefusalError(
                f"this has errors, so it does not replace {earlier.name}, which had none",
                help="mend the errors, give it a new `version`, or pass `force: true`",
                conformance=report,
            )
        database.execute(_REGISTER, row)
        database.execute("DELETE FROM connections WHERE from_loop_id = ?", [loop_id])
        database.executemany(_CONNECT, versions_of(database, loop_id)[-1].links())
    return earlier is not None


def store_report(database: Database, loop: Registered, report: Reply) -> None:
    """Unless that version was registered anew while it was being checked."""
    database.execute(_REPORT, (report["overall"], as_text(report), *loop[:3]))
