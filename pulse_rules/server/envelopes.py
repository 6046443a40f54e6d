"""Turns a call of `emit_signal` into a signal, or refuses it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from ..datalog.errors import did_you_mean
from ..errors import InputError
from ..packs.pulse.tokens.registry import Token, is_vendor_name
from ..packs.pulse.tokens.spelling import event_type
from ..reading.documents import read_value
from ..reading.limits import DEPTH, LATEST_TIME_NS, SIGNAL_BYTES, TIME_RANGE
from ..results.findings import Location
from ..validation.schema import Schema
from .replies import RefusalError, Reply, as_text, refuse_faults
from .signals import Signal

# The levels of `emitted`, its entry and the event around them.
_PAYLOAD_LEVELS = DEPTH.most - 3


class Sealer:
    def __init__(self, tokens: Mapping[str, Token]) -> None:
        self._tokens = tokens
        self._schemas = {
            name: Schema(token.payload_schema)
            for name, token in tokens.items()
            if token.payload_schema is not None
        }

    def seal(
        self,
        source: str,
        token: str,
        data: dict[str, Any],
        id: str | None = None,
        time: str | None = None,
        trace_id: str | None = None,
        correlation_id: str | None = None,
        to_loop_id: str | None = None,
    ) -> Signal:
        if token not in self._tokens and not is_vendor_name(token):
            raise RefusalError(
                f"`{token}` is not a token{did_you_mean(token, self._tokens)}",
                help=f"write one of {', '.join(self._tokens)}, or a vendor token such as "
                "acme.v1.TicketClosed; the vendors pulse, opensentience and os are reserved",
            )
        if len((text := as_text(data)).encode()) > SIGNAL_BYTES.most:
            raise SIGNAL_BYTES.exceeded(Location("data"))
        # At the depth that an audit will find it, so that whatever is stored can be audited.
        try:
            read_value({"emitted": [{"data": data}]}, "data")
        except InputError as error:
            if DEPTH.wording in error.message:
                cause = f"an audit reads {DEPTH.wording}, and the event around it has three"
                raise RefusalError(
                    f"`data` is over {_PAYLOAD_LEVELS} levels deep: {cause}"
                ) from None
            raise
        if schema := self._schemas.get(token):
            refuse_faults(f"this is not a valid {token}", schema.faults(data, "`data`"))
        return Signal(
            *(id or str(uuid4()), source, event_type(token), timestamp(time), token),
            *(trace_id, correlation_id, text, to_loop_id),
        )

    def warnings(self, signal: Signal) -> Iterator[str]:
        if (token := signal.token_kind) not in self._tokens:
            effect = "its payload is not checked, and an audit counts it as linear with no TTL"
            yield f"{token} is not registered, so {effect}{did_you_mean(token, self._tokens)}"
        if any(sign in (signal.delivered_to or "") for sign in "@:/"):
            yield "`to_loop_id` is not a plain loop id, and only that exact text will receive it"
        if "@" in signal.ce_source:
            yield "an audit takes the @VERSION in `source` as part of the loop's id; leave it out"


def timestamp(given: str | None = None) -> str:
    """As JavaScript writes it. By default it is now."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(given.upper()) if given else datetime.now(UTC)
        if 0 <= (moment := moment.astimezone(UTC)).timestamp() <= LATEST_TIME_NS // 10**9:
            return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    raise RefusalError(f"`time` cannot be {given}; write a time {TIME_RANGE}")


def as_cloudevent(signal: Signal, subject: str | None = None) -> Reply:
    optional = {
        "subject": subject,
        "traceid": signal.trace_id,
        "correlationid": signal.correlation_id,
    }
    return {
        "id": signal.ce_id,
        "time": signal.ce_time,
        "type": signal.ce_type,
        "source": signal.ce_source,
        "specversion": "1.0",
        "datacontenttype": "application/json",
        "data": signal.data,
        **{name: value for name, value in optional.items() if value},
    }
