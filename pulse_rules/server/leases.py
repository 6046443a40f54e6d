"""Signals on their way to a receiver.

A signal that is taken is leased: no other call gets it, yet it is not delivered. Whatever then goes
wrong, the lease runs out and the signal waits again.
"""

import json
import time
from collections.abc import Sequence
from typing import NamedTuple
from uuid import uuid4

from .database import Database, transaction
from .replies import RefusalError, Reply
from .signals import COLUMNS, Signal

_WAITING = f"""
SELECT id, holder IS NOT NULL, {COLUMNS} FROM signals LEFT JOIN pulse_rules_leases USING (id)
WHERE delivered_to = :loop AND delivered_at IS NULL AND coalesce(until, 0) <= :now
ORDER BY id LIMIT :limit
"""
_LEASE = "INSERT OR REPLACE INTO pulse_rules_leases VALUES (?, ?, ?, ?)"
_RENEW = "UPDATE pulse_rules_leases SET until = ? WHERE id = ? AND holder = ?"
_DELIVER = """
UPDATE signals SET delivered_at = (SELECT taken_at FROM pulse_rules_leases WHERE id = :id)
WHERE id = :id AND delivered_at IS NULL
"""
_NAMED = """
SELECT ce_id, id, delivered_at IS NOT NULL FROM signals LEFT JOIN pulse_rules_leases USING (id)
WHERE ce_id IN (SELECT value FROM json_each(?)) AND +delivered_to = ?
AND (delivered_at IS NOT NULL OR holder IS NOT NULL)
"""


class Lease(NamedTuple):
    holder: str
    rows: Sequence[int]
    signals: Sequence[Reply]
    """As the receiver gets them."""


def take(database: Database, loop_id: str, limit: int, seconds: float) -> Lease:
    holder = uuid4().hex
    with transaction(database):
        now = time.time()
        rows = database.execute(_WAITING, {"loop": loop_id, "now": now, "limit": limit}).fetchall()
        database.executemany(_LEASE, [(row[0], holder, int(now), now + seconds) for row in rows])
    signals = [_as_received(Signal(*row[2:]), is_repeat=row[1]) for row in rows]
    return Lease(holder, [row[0] for row in rows], signals)


def renew(database: Database, lease: Lease, seconds: float) -> None:
    """With 0 seconds, the signals wait again at once."""
    until = time.time() + seconds if seconds else 0
    with transaction(database):
        database.executemany(_RENEW, [(until, row, lease.holder) for row in lease.rows])


def deliver(database: Database, lease: Lease) -> None:
    with transaction(database):
        _deliver(database, lease.rows)


def acknowledge(database: Database, loop_id: str, ce_ids: Sequence[str]) -> Reply:
    """A late acknowledgement counts too, since the work was done."""
    with transaction(database):
        rows = database.execute(_NAMED, [json.dumps(ce_ids), loop_id]).fetchall()
        if unknown := sorted(set(ce_ids) - {ce_id for ce_id, *_ in rows}):
            advice = "give the `ce_id`s that receive_signal returned for this `loop_id`"
            raise RefusalError("this loop has received no such signal", ce_ids=unknown, help=advice)
        _deliver(database, new := [row for _, row, is_delivered in rows if not is_delivered])
    return {"acknowledged": len(new), "already_delivered": len(rows) - len(new)}


def _deliver(database: Database, rows: Sequence[int]) -> None:
    """As of when they were taken, so that a slow acknowledgement makes no signal late."""
    named = [{"id": row} for row in rows]
    database.executemany(_DELIVER, named)
    database.executemany("DELETE FROM pulse_rules_leases WHERE id = :id", named)


def _as_received(signal: Signal, is_repeat: bool) -> Reply:
    return {
        "ce_id": signal.ce_id,
        "source": signal.ce_source,
        "type": signal.ce_type,
        "time": signal.ce_time,
        "token": signal.token_kind,
        "trace_id": signal.trace_id,
        "correlation_id": signal.correlation_id,
        "data": signal.data,
        **({"redelivered": True} if is_repeat else {}),
    }
