"""`audit`, of the stored signals or of a client's events."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from ..auditing.audit import audit
from ..auditing.violations import VIOLATION, CloudEvent
from ..errors import InputError
from ..reporting.json_report import report_as_json
from . import registry, signals
from .database import opened, take_copy
from .envelopes import timestamp
from .replies import Reply, as_text
from .settings import Settings
from .signals import Signal

COPY = "pulse.db"
"""What a job calls its copy of the database, and so the path in its findings."""

NOBODY = "pulse.audit"
"""The addressee of a violation that concerns no loop."""

_ROWS_PER_LOCK = 2000
# Each spelling of a source has the loop's id between slashes, once `loop:` is taken off.
_KEEP_ONE_LOOP = (
    """DELETE FROM signals WHERE delivered_to IS NOT :id
    AND NOT instr('/' || replace(ce_source, 'loop:', '') || '/', '/' || :id || '/')""",
    """DELETE FROM invocations
    WHERE trace_id NOT IN (SELECT trace_id FROM invocations WHERE loop_id = :id)""",
)
_KEEP_ONE_TRACE = (
    "DELETE FROM signals WHERE trace_id IS NOT :id",
    "DELETE FROM invocations WHERE trace_id IS NOT :id",
)


def audit_stored(
    settings: Settings,
    store_violations: bool,
    loop_id: str = "",
    trace_id: str = "",
    explain: bool = False,
    **options: Any,
) -> Reply:
    take_copy(settings.db, COPY)
    with opened(COPY) as copy:
        for wanted, statements in (
            (loop_id.partition("@")[0], _KEEP_ONE_LOOP),
            (trace_id, _KEEP_ONE_TRACE),
        ):
            for statement in statements if wanted else ():
                copy.execute(statement, {"id": wanted})
    reply, violations = _audit(settings, COPY, (), explain, options)
    # To explain a finding, its audit is run again, and that must change nothing.
    if store_violations and not explain:
        with opened(settings.db) as database:
            for start in range(0, len(violations), _ROWS_PER_LOCK):
                batch = violations[start : start + _ROWS_PER_LOCK]
                reply["violations_stored"] += signals.store_new(database, batch)
    return reply


def audit_events(
    settings: Settings,
    events: Sequence[dict[str, Any]],
    loop_id: str = "",
    trace_id: str = "",
    explain: bool = False,
    **options: Any,
) -> Reply:
    with opened(settings.db) as database:
        loop = registry.find(database, loop_id) if loop_id else None
        every = registry.every_version(database)
    manifests = []
    for each in every:
        with suppress(InputError):
            manifests.append(each.parse())
    named = {"loop_id": loop.loop_id, "version": loop.version} if loop else {}
    traced = {"trace_id": trace_id} if trace_id else {}
    completed = (
        {**({} if "loop_id" in event else named), **traced, **event}
        if "phase_id" in event
        else event
        for event in events
    )
    return _audit(settings, completed, manifests, explain, options)[0]


def _audit(
    settings: Settings, traces: Any, manifests: Any, explain: bool, options: dict[str, Any]
) -> tuple[Reply, list[Signal]]:
    events: list[CloudEvent] = []
    report = audit(
        traces,
        manifests,
        emit_violations=events.append,
        explain=explain,
        **options,
        **settings.check_options,
    )
    violations = _as_signals(events, settings)
    reply = report_as_json(report)
    return {
        **reply,
        # A registry may hold thousands of loops that these events say nothing about.
        "subjects": [each for each in reply["subjects"] if each["events"] or each["counts"]],
        "violations_found": len(violations),
        "violations_stored": 0,
        "violations": [
            {"id": each.ce_id, "to_loop_id": each.delivered_to, "data": each.data}
            for each in violations[: options["max_findings"]]
        ],
    }, violations


def _as_signals(events: Sequence[CloudEvent], settings: Settings) -> list[Signal]:
    """Each is dated now, so that its own TTL starts when it can first be received."""
    now, found = timestamp(), []
    with opened(settings.db) as database:
        for event in events:
            data = event["data"]
            token_id = data["witness"].get("token_id")
            addressee = data["loop_id"] or signals.addressee_of(database, token_id) or NOBODY
            identity = (_id_of(event), event["source"], event["type"], now, VIOLATION)
            found.append(Signal(*identity, data["trace_id"], token_id, as_text(data), addressee))
    return found


def _id_of(event: CloudEvent) -> str:
    """A token that was lost, and is received after all, has still missed just one deadline."""
    witness = event["data"]["witness"]
    if witness.get("fault") in ("lost", "late") and witness.get("token_id"):
        return str(uuid5(NAMESPACE_URL, f"pulse://overdue/{witness['token_id']}"))
    return str(event["id"])
