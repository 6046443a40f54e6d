"""`audit`, of the stored signals or of a client's events."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from ..analysis.options import is_ok
from ..commands.audit.command import audit
from ..commands.audit.violations import VIOLATION, CloudEvent
from ..packs.pulse.traces.fields.names import spellings_of
from ..reading.log_options import LogOptions
from ..reporting.json_report import report_as_json
from ..results.audit import AuditReport, EventCounts, TraceCounts
from . import registry, signals
from .database import opened, sync_every_commit, take_copy
from .envelopes import timestamp
from .registry import Registered
from .replies import RefusalError, Reply, as_text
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
_HAS_EVENTS = "SELECT EXISTS (SELECT * FROM signals) OR EXISTS (SELECT * FROM invocations)"
# To poll an idle server is no mistake. This has no subject, so it reports no test as passed.
_NO_EVENTS = AuditReport(
    True, (), {}, (), 0, None, EventCounts(0, 0, 0, 0, 0, 0), TraceCounts(0, 0, 0, 0, 0), (), {}
)


def audit_stored(
    settings: Settings,
    store_violations: bool | None,
    loop_id: str = "",
    trace_id: str = "",
    explain: bool = False,
    **options: Any,
) -> Reply:
    if "@" in loop_id:
        raise RefusalError("a stored signal names no version, so give `loop_id` without one")
    take_copy(settings.db, COPY)
    with opened(COPY) as copy:
        for wanted, statements in ((loop_id, _KEEP_ONE_LOOP), (trace_id, _KEEP_ONE_TRACE)):
            for statement in statements if wanted else ():
                copy.execute(statement, {"id": wanted})
        [(has_events,)] = copy.execute(_HAS_EVENTS)
    if not has_events and (loop_id or trace_id):
        raise RefusalError("nothing to audit: no stored signal has this `loop_id` and `trace_id`")
    if not has_events:
        return _reply(_NO_EVENTS, (), 0)
    reply, violations = _audit(settings, COPY, (), explain, options)
    if store_violations is None:
        # A deadline that has not come yet may still be met.
        store_violations = datetime.fromisoformat(reply["now"] or timestamp()) <= datetime.now(UTC)
    # To explain a finding, its audit is run again, and that must change nothing.
    if store_violations and not explain:
        with opened(settings.db) as database:
            sync_every_commit(database)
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
        manifests = list(registry.undamaged(registry.every_version(database)))
    spelt = LogOptions.of(options.get("fields"))
    completed = (_completed(event, loop, trace_id, spelt) for event in events)
    return _audit(settings, completed, manifests, explain, options)[0]


def _completed(event: Reply, loop: Registered | None, trace_id: str, spelt: LogOptions) -> Reply:
    """With the call's trace, loop and version, wherever the event has none under any name."""

    def paths(field: str) -> list[str]:
        return [each.path for each in spellings_of(field, spelt) if each.rank != "fallback"]

    def has(field: str) -> bool:
        return any(_value_at(event, path) is not None for path in paths(field))

    if not has("phase_id"):
        return event
    defaults = {"trace_id": trace_id} if trace_id else {}
    if loop and all(_value_at(event, path) in (None, loop.loop_id) for path in paths("loop_id")):
        defaults |= {"loop_id": loop.loop_id, "version": loop.version}
    lacking = (field for field in defaults if not has(field))
    return event | {path: defaults[field] for field in lacking for path in paths(field)[:1]}


def _value_at(record: Any, path: str) -> Any:
    if not isinstance(record, dict):
        return None
    key, dot, rest = path.partition(".")
    return record.get(path, _value_at(record.get(key), rest) if dot else None)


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
    return _reply(_of_active_loops(report), violations, options["max_findings"]), violations


def _reply(report: AuditReport, violations: Sequence[Signal], most: int) -> Reply:
    return {
        **report_as_json(report),
        "violations_found": len(violations),
        "violations_stored": 0,
        "violations": [
            {"id": each.ce_id, "to_loop_id": each.delivered_to, "data": each.data}
            for each in violations[:most]
        ],
    }


def _of_active_loops(report: AuditReport) -> AuditReport:
    """A registry holds loops and old versions that these events say nothing about."""
    active = tuple(each for each in report.subjects if each.events)
    idle = {each.path: each for each in report.subjects if not each.events}
    findings = tuple(each for each in report.findings if each.location.path not in idle)
    counts = Counter(report.counts) - sum((Counter(s.counts) for s in idle.values()), Counter())
    has_failed = any("fail" in each.tests.values() for each in active)
    return replace(
        report,
        ok=is_ok(findings, strict=False) and not has_failed,
        subjects=active,
        counts=dict(counts),
        findings=findings,
        deviations=tuple(each for each in report.deviations if each.first.path not in idle),
    )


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
