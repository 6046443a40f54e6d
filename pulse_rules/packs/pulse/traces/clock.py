"""Reads the options of an audit that are quantities."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ....datalog.store import Store
from ....errors import UsageError
from ..lowering.values import duration_ms

_NUMBER = re.compile(r"(0|[1-9][0-9]*)(\.[0-9]+)?")
_SIZE = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?([kmgt])(i?)b?", re.IGNORECASE)
_AS_TIME = """
SELECT CASE WHEN NOT moment.is_local AND is_in_range(moment.ns) THEN moment.ns END
FROM (SELECT read_time($1::VARCHAR, $2::VARCHAR) AS moment)
"""
_LONGEST_NS = 2**62
_YEAR_1973, _YEAR_2001 = 10**17, 10**18


class Clock(NamedTuple):
    as_of: int | None
    run_timeout: int
    skew: int
    is_partial: bool

    def now(self, latest: int | None) -> int | None:
        """An input with no times has no now."""
        if latest is None or self.as_of is None:
            return latest
        if self.as_of < _YEAR_1973 and latest > _YEAR_2001:
            advice = "a number counts from the epoch, so write a date as 2026-04-10"
            raise UsageError(f"the time to audit as of reads as {rfc3339(self.as_of)}; {advice}")
        return self.as_of


def duration_ns(given: str | float | timedelta, what: str) -> int:
    """`90s`, `1h30m`, or a number of seconds."""
    if isinstance(given, timedelta):
        seconds = given.total_seconds()
    elif not isinstance(given, str) or _NUMBER.fullmatch(given):
        seconds = float(given)
    else:
        seconds = -1 if (ms := duration_ms(given)) is None else float(ms / 1000)
    if not seconds >= 0:
        raise UsageError(f"`{given}` is not a {what}; write it as 90s, 15m, 1h30m or 2d")
    return round(min(seconds * 1e9, _LONGEST_NS))


def memory_size(given: str | int) -> str:
    """`512MB`, `2GiB` or a number of bytes, as DuckDB spells it."""
    if isinstance(given, int) and given > 0:
        return f"{given}B"
    if size := _SIZE.fullmatch(str(given).strip()):
        return f"{size[1]}{size[2]}{size[3]}B"
    raise UsageError(f"`{given}` is not a memory limit; write it as 512MB or 2GB")


def time_ns(given: str | float | datetime, store: Store) -> int:
    """Read as an event's `time` is, and a bare date as its midnight in UTC."""
    text = given.isoformat() if isinstance(given, datetime) else str(given)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        text += "T00:00:00Z"
    kind = "DOUBLE" if _NUMBER.fullmatch(text) else "VARCHAR"
    [(time,)] = store.run(_AS_TIME, (), [text.encode(errors="replace").decode(), kind])
    if time is None:
        advice = "write it with an offset, as in 2026-04-10T12:00:00Z, between 1970 and 2261"
        raise UsageError(f"`{given}` is not a time; {advice}")
    return int(time)


def rfc3339(ns: int) -> str:
    seconds, fraction = divmod(ns, 10**9)
    whole = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).strftime(
        "%Y-%m-%dT%H:%M:%S"
    )
    return f"{whole}{f'.{fraction:09}'.rstrip('0').rstrip('.')}Z"
