"""Runs the SQL that turns records into the input relations of facts/pulse/traces.dl."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ....datalog.store import Parameters, Store
from ....errors import UsageError
from .fields.statements import Statements
from .intake import Intake
from .reshaping import reshape
from .scripts import script
from .spellings import Spellings, spellings_in

_HAS_SOURCES = """
SELECT 1 FROM detail WHERE origin IS NOT NULL UNION ALL SELECT 1 FROM logged WHERE is_signal LIMIT 1
"""
_GAPS = """
SELECT
    count(seq) NOT IN (0, count(*)) OR count(time) NOT IN (0, count(*)),
    count(*) FILTER (status = 'running') > 0
FROM logged WHERE NOT is_signal
"""
_UNKNOWN_FIELDS = """
SELECT field, count(*) AS events FROM (
    SELECT unnest(unknown_fields) AS field FROM logged
    UNION ALL
    SELECT if(is_emitted, 'emitted[].', 'consumed[].') || unnest(unknown_fields) FROM detail
)
GROUP BY field ORDER BY events DESC, field LIMIT 100
"""
_TOTALS = """
SELECT
    count(DISTINCT activity) < count(*),
    coalesce(sum(events), 0),
    greatest(max(latest), (SELECT max(delivered_at) FROM signal_row))
FROM activity_row
"""


class Lowered(NamedTuple):
    dropped: dict[str, int]
    """How many events were `foreign`, `repeated` or `superseded`."""
    unknown_fields: dict[str, int]
    events: int
    latest: int | None
    spellings: Spellings


def prepare(store: Store) -> None:
    store.run("".join(map(script, ("tables", "macros", "times", "fields"))))


def lower_events(
    store: Store,
    intake: Intake,
    statements: Statements,
    token_names: Iterable[str],
    report_bytes: Callable[[int, int], object],
) -> Lowered:
    """`token_names` spell CloudEvent types."""
    names = sorted(token_names)
    store.run("SET VARIABLE token_names = $1::VARCHAR[]", (), [names])
    store.run("SET VARIABLE token_keys = $1::VARCHAR[]", (), [[name.lower() for name in names]])
    intake.run(report_bytes)
    reshape(store, statements)
    for name in ("mentions", "details", "faults", "sortable"):
        store.run(script(name))
    if store.run("SELECT event FROM fault UNION ALL SELECT event FROM dropped_event LIMIT 1"):
        store.run(script("drop"))

    spellings = spellings_in(store, statements, intake)
    _drop(store, "repeats", {"firsts": intake.firsts})
    if store.run(_HAS_SOURCES):
        store.run(script("shared_ids"))
    [(has_gaps, has_running)] = store.run(_GAPS)
    if has_gaps:
        store.run(script("half_ordered"))
    if has_running:
        _drop(store, "superseded")
    for name in ("order", "activities", "relations"):
        store.run(script(name))

    [(has_collision, events, latest)] = store.run(_TOTALS)
    if has_collision:
        raise UsageError(
            "two different phases of this input have one hash, so it cannot be audited"
        )
    dropped = dict(store.run("SELECT reason, count(*) FROM dropped_event GROUP BY reason"))
    return Lowered(dropped, dict(store.run(_UNKNOWN_FIELDS)), events, latest, spellings)


def relations_made() -> dict[str, str | None]:
    """The input relations that the scripts make, with the query of each that is made on demand."""
    found = re.findall(r"CREATE (?:VIEW|TABLE) (\w+?)(_on_demand)?\b", script("relations"))
    return {name: f"FROM {name}{suffix}" if suffix else None for name, suffix in found}


def forget_derived(store: Store) -> None:
    """Leaves only the lowered events, so that another model can start from them."""
    store.forget(kept={name for name, query in relations_made().items() if query is None})


def _drop(store: Store, chooser: str, parameters: Parameters = ()) -> None:
    if store.run(script(chooser), (), parameters) != [(0,)]:
        store.run(script("drop"))
