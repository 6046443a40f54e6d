"""Violations as SessionFidelityViolation CloudEvents, in os-pulse's spelling."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias
from urllib.parse import quote
from uuid import UUID

from ...json_text import encode
from ...packs.pulse.tokens.spelling import event_type
from ...packs.pulse.traces.clock import rfc3339
from ...packs.pulse.traces.drafts import Draft
from ...writing import whole_file

CloudEvent: TypeAlias = dict[str, Any]
Sink: TypeAlias = Callable[[CloudEvent], object]

VIOLATION = "SessionFidelityViolation"


def emit(drafts: Iterable[Draft], sink: Sink) -> None:
    for draft in drafts:
        # A violation that nobody consumed is reported, but must not breed another.
        if draft.wording.witness.get("token") != VIOLATION:
            sink(_as_cloudevent(draft))


def _as_cloudevent(draft: Draft) -> CloudEvent:
    event = draft.event
    return {
        "specversion": "1.0",
        "id": str(UUID(bytes=draft.digest, version=4)),
        "source": f"pulse://loops/{quote(event.loop_id, '')}" if event.loop_id else "pulse://audit",
        "type": event_type(VIOLATION),
        **({} if event.time is None else {"time": rfc3339(event.time)}),
        "datacontenttype": "application/json",
        # An attribute may hold no control character, and the payload has the id in any case.
        **({"traceid": event.trace_id} if event.trace_id and event.trace_id.isprintable() else {}),
        "data": {
            "test": draft.kind.test,
            "rule": draft.kind.rule,
            "loop_id": event.loop_id or None,
            "trace_id": event.trace_id,
            "phase_id": event.phase_id or None,
            "message": draft.wording.message,
            "witness": draft.wording.witness,
        },
    }


@contextmanager
def file_sink(path: str) -> Iterator[Sink]:
    """Writes JSON Lines."""
    with whole_file(path) as file:
        yield lambda event: file.write(encode(event) + b"\n")
