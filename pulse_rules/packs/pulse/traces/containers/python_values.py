"""Events that a program passes as dicts."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import date
from itertools import islice
from uuid import UUID

from .....errors import InputError
from .....reading import limits
from .....reading.container import TOO_LONG, Container, Lines, Record
from .....results.findings import Location

_EVENTS_PER_BATCH = 5000


class PythonValues(Container):
    """The iterable is read once, so it may be a generator."""

    def __init__(self, name: str, values: Iterable[object]) -> None:
        super().__init__(name)
        self._values = iter(values)
        self._count = 0
        self._refusals: dict[int, str] = {}

    def batches(self) -> Iterator[Lines]:
        # Each is written at once, since a generator may go on to change the dict that it gave.
        while lines := list(map(self._as_line, islice(self._values, _EVENTS_PER_BATCH))):
            yield Lines(b"\n".join(lines), len(lines))

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        return {number: self._record(number) for number in numbers}

    def _record(self, number: int) -> Record:
        location = Location(self.path, f"/{number}")
        if (cause := self._refusals.get(number)) is None:
            return Record(location)
        return Record(
            location, error=InputError("syntax-error", f"this is not JSON: {cause}", location)
        )

    def _as_line(self, value: object) -> bytes:
        self._count += 1
        try:
            line = _encode(value).encode("utf-8", "surrogatepass")
        except (TypeError, ValueError, RecursionError) as error:
            self._refusals[self._count - 1] = str(error)
            return b"?"
        return line if len(line) <= limits.LINE_BYTES.most else TOO_LONG


def _as_json(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


# msgspec is faster, but would write NaN as null.
_encode: Callable[[object], str] = json.JSONEncoder(
    ensure_ascii=False, separators=(",", ":"), default=_as_json
).encode
