"""Which registered loops name each other, so that a job reads only those that it needs.

os-pulse writes to the same file and knows nothing of this index. So triggers note each loop that
changes, whoever changes it, and the index catches up before it is read.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ..packs.pulse.lowering.fields import cadences_of
from ..packs.pulse.lowering.values import alternatives
from . import registry
from .database import Database, transaction
from .registry import Registered

_AMONG = "IN (SELECT value FROM json_each(:ids))"
_UNINDEXED = "SELECT DISTINCT loop_id FROM pulse_rules_changes WHERE is_indexed = 0"
_RECEIVERS = f"SELECT other_id FROM pulse_rules_mentions WHERE loop_id {_AMONG} AND role = 'sends'"
_SENDERS = f"SELECT loop_id FROM pulse_rules_mentions WHERE other_id {_AMONG} AND role = 'sends'"
_MENTIONERS = f"SELECT loop_id FROM pulse_rules_mentions WHERE other_id {_AMONG}"
_OUTER_LOOPS = """
WITH RECURSIVE around(id) AS (
    SELECT value FROM json_each(:ids)
    UNION SELECT loop_id FROM around JOIN pulse_rules_mentions ON other_id = id AND role = 'runs'
    UNION SELECT other_id FROM around JOIN pulse_rules_mentions ON loop_id = id AND role = 'parent'
)
SELECT id FROM around
"""
_AWAITED_LOOPS = """
WITH RECURSIVE awaited(id) AS (
    SELECT value FROM json_each(:ids)
    UNION SELECT sent.loop_id FROM awaited
        JOIN pulse_rules_mentions AS taken ON taken.loop_id = id AND taken.role = 'takes'
        JOIN pulse_rules_mentions AS sent
            ON sent.other_id = id AND sent.role = 'sends ' || taken.other_id
    UNION SELECT other_id FROM awaited
        JOIN pulse_rules_mentions ON loop_id = id AND role IN ('follows', 'runs')
    UNION SELECT loop_id FROM awaited JOIN pulse_rules_mentions ON other_id = id AND role = 'runs'
)
SELECT id FROM awaited
"""


@contextmanager
def snapshot(database: Database) -> Iterator[None]:
    """A read transaction in which the index is up to date."""
    while True:
        database.execute("BEGIN")
        with database:
            if database.execute(_UNINDEXED).fetchone() is None:
                yield
                return
        with transaction(database):
            catch_up(database)


def catch_up(database: Database) -> None:
    """Within a transaction. A change also counts for each loop that it sends or sent to."""
    changed = [loop_id for (loop_id,) in database.execute(_UNINDEXED)]
    touched = {*changed, *_ask(database, _RECEIVERS, changed)}
    _ask(database, f"DELETE FROM pulse_rules_mentions WHERE loop_id {_AMONG}", changed)
    rows = {
        (loop.loop_id, *mention)
        for loop in registry.versions_of(database, *changed)
        for mention in mentions(loop.readable() or {})
    }
    database.executemany("INSERT INTO pulse_rules_mentions VALUES (?, ?, ?)", rows)
    touched |= _ask(database, _RECEIVERS, changed)
    _ask(database, f"DELETE FROM pulse_rules_changes WHERE loop_id {_AMONG}", touched)
    database.executemany(
        "INSERT INTO pulse_rules_changes (loop_id, is_indexed) VALUES (?, 1)", zip(touched)
    )


def mentions(manifest: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each way in which a readable manifest names a loop, and that loop's id; or a token."""
    for each in registry.connections_of(manifest):
        yield from ((role, each["to_loop"]) for role in ("sends", f"sends {each['token']}"))
    nesting = manifest.get("nesting", {})
    yield from (("runs", inner["loop_id"]) for inner in nesting.get("inner_loops", ()))
    if parent := nesting.get("parent_loop"):
        yield "parent", parent
    for phase in manifest.get("phases", ()):
        sources = list(alternatives(phase.get("inputs", {}).get("from", "")))
        yield from (("takes", token) for token in phase.get("inputs", {}).get("tokens", ()))
        yield from (("takes", name) for scheme, name in sources if scheme == "signal")
        yield from (("follows", name) for scheme, name in sources if scheme == "loop")
    for _, cadence in cadences_of(manifest):
        if isinstance(followed := cadence.get("params", {}).get("from_loop"), str):
            yield "follows", followed
        if isinstance(token := cadence.get("params", {}).get("token"), str):
            yield "takes", token


def of_loop(database: Database, loop_id: str, named: Iterable[tuple[str, str]]) -> set[str]:
    """The loops that can bear on one's findings. `named` are its own mentions."""
    roles = [(role, other) for role, other in named if role != "takes"]
    starts = [loop_id, *(other for role, other in roles if role == "parent")]
    next_to_it = {*(other for _, other in roles), *_ask(database, _MENTIONERS, [loop_id])}
    return {
        # Whether a wait is answered depends on what its senders wait for in their turn.
        *_ask(database, _AWAITED_LOOPS, next_to_it),
        # A cycle of nesting through this loop lies among those around it.
        *_ask(database, _OUTER_LOOPS, starts),
    }


def with_senders(database: Database, loop_ids: Iterable[str]) -> set[str]:
    """A connection into a loop can make one of its phases an entry."""
    ids = set(loop_ids)
    return ids | _ask(database, _SENDERS, ids)


def revision(database: Database) -> int:
    """It rises with every change to a manifest."""
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'pulse_rules_changes'"
    return int(database.execute(query).fetchone()[0])


def touched_since(database: Database, earlier: int) -> set[str]:
    query = "SELECT loop_id FROM pulse_rules_changes WHERE revision > ?"
    return {loop_id for (loop_id,) in database.execute(query, [earlier])}


def bystanders(database: Database, most: int = 2) -> list[Registered]:
    """A few loops, whichever: some rules ask only whether the set has more than one."""
    found: list[Registered] = []
    for (loop_id,) in database.execute("SELECT DISTINCT loop_id FROM manifests ORDER BY 1"):
        found += (loop for loop in registry.versions_of(database, loop_id)[-1:] if loop.is_valid())
        if len(found) == most:
            break
    return found


def _ask(database: Database, statement: str, ids: Iterable[str]) -> set[str]:
    return {each for (each,) in database.execute(statement, {"ids": json.dumps(list(ids))})}
