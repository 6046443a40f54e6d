"""The table `signals`: each is stored once."""

import json
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from .database import Database, transaction
from .replies import RefusalError, Reply


class Signal(NamedTuple):
    """A row, less the times of its coming and going."""

    ce_id: str
    ce_source: str
    ce_type: str
    ce_time: str
    token_kind: str
    trace_id: str | None
    correlation_id: str | None
    data_json: str
    delivered_to: str | None
    """The addressee."""

    @property
    def data(self) -> Any:
        """A damaged payload stays text, so that it holds up no other signal."""
        try:
            return json.loads(self.data_json)
        except (ValueError, TypeError, RecursionError):
            return self.data_json

    def repeats(self, earlier: "Signal") -> bool:
        """A retry comes later, and may list its keys in another order."""
        ours, theirs = (
            each._replace(ce_time="", data_json=json.dumps(each.data, sort_keys=True, default=str))
            for each in (self, earlier)
        )
        return ours == theirs


COLUMNS = ", ".join(Signal._fields)
_INSERT = f"""
INSERT INTO signals ({COLUMNS}, received_at) VALUES ({"?, " * len(Signal._fields)}?)
ON CONFLICT (ce_id) DO NOTHING
"""
_RECENT = """
SELECT ce_id, ce_source, ce_type, ce_time, token_kind, delivered_to, received_at, delivered_at
FROM signals ORDER BY id DESC LIMIT ?
"""


def store(database: Database, signal: Signal) -> Signal | None:
    """Returns the earlier signal, if this one is a retry of it."""
    if _insert(database, signal):
        return None
    [row] = database.execute(f"SELECT {COLUMNS} FROM signals WHERE ce_id = ?", [signal.ce_id])
    if not signal.repeats(earlier := Signal(*row)):
        advice = "a retry must repeat the call exactly; give a new signal a new id"
        raise RefusalError("a different signal has this id", id=signal.ce_id, help=advice)
    return earlier


def store_new(database: Database, signals: Iterable[Signal]) -> int:
    """Returns how many were not there already."""
    with transaction(database):
        return sum(_insert(database, signal) for signal in signals)


def _insert(database: Database, signal: Signal) -> bool:
    return database.execute(_INSERT, (*signal, int(time.time()))).rowcount == 1


def addressee_of(database: Database, ce_id: str | None) -> str | None:
    row = database.execute("SELECT delivered_to FROM signals WHERE ce_id = ?", [ce_id]).fetchone()
    return row[0] if row else None


def recent(database: Database, limit: int) -> Reply:
    signals = list(map(dict, database.execute(_RECENT, [limit])))
    return {"count": len(signals), "signals": signals}
