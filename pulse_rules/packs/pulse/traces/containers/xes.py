"""XES (IEEE 1849), the event logs of process mining. A record is an `event` element."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any
from xml.parsers import expat

from .....errors import InputError
from .....reading import limits
from .....reading.container import TOO_LONG, Container, DamagedError, Lines, Record
from .....reading.source import as_text
from .....reading.streams import Stream
from .....results.findings import Location
from ..fields.attributes import with_lists
from ..fields.names import OF_A_RUN, fallback

_Event = tuple[dict[str, Any], int, int]
"""Its attributes, its line and its column."""

_COLLECTIONS = ("list", "container")


class Xes(Container):
    def __init__(self, stream: Stream, list_paths: Collection[str]) -> None:
        super().__init__(stream.name)
        self.size, self.fallbacks = stream.size, frozenset({fallback("trace_id")})
        self._stream, self._list_paths = stream, list_paths

    def batches(self) -> Iterator[Lines]:
        for events in self._events(self.errors):
            self.bytes_read = self._stream.position
            if events:
                yield Lines(b"\n".join(self._as_line(each[0]) for each in events), len(events))

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        found = dict.fromkeys(numbers, Record(Location(self.path)))
        events = (each for events in self._events([]) for each in events)
        for number, (_, line, column) in zip(range(max(numbers) + 1), events, strict=False):
            if number in found:
                found[number] = Record(Location(self.path, None, line, column))
        return found

    def _as_line(self, attributes: dict[str, Any]) -> bytes:
        line = json.dumps(with_lists(attributes, self._list_paths)).encode()
        return line if len(line) <= limits.LINE_BYTES.most else TOO_LONG

    def _events(self, errors: list[InputError]) -> Iterator[list[_Event]]:
        reader = _Reader(as_text(self.path))
        parser = reader.parser
        try:
            for block in self._stream.blocks():
                parser.Parse(block, False)
                yield reader.finished()
            parser.Parse(b"", True)
        except (expat.ExpatError, DamagedError, LookupError, OSError, ValueError) as error:
            cause = expat.ErrorString(error.code) if isinstance(error, expat.ExpatError) else error
            at = Location(self.path, None, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)
            message = f"the file cannot be read past this point: {cause}"
            errors.append(InputError("unreadable-file", message, at, "all before it was read"))
        reader.end_trace()
        yield reader.finished()


class _Reader:
    def __init__(self, name: str) -> None:
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.EntityDeclHandler = _refuse_entity
        self._name, self._traces = name, 0
        self._open: list[Any] = []
        """For each open element, what takes the attributes inside it."""
        self._log: dict[str, Any] = {}
        self._trace: dict[str, Any] = {}
        self._events: list[_Event] = []
        self._finished: list[_Event] = []

    def finished(self) -> list[_Event]:
        events, self._finished = self._finished, []
        return events

    def end_trace(self) -> None:
        """A trace may give its own attributes after its events."""
        shared = {key: v for key, v in (self._log | self._trace).items() if key in OF_A_RUN}
        shared |= {f"case:{key}": value for key, value in self._trace.items()}
        shared[fallback("trace_id")] = f"{self._name}, trace {self._traces}"
        self._finished += ((shared | own, line, column) for own, line, column in self._events)
        self._events, self._trace = [], {}

    def _start(self, name: str, given: dict[str, str]) -> None:
        tag, depth = name.rpartition(":")[2], len(self._open)
        parent = self._open[-1] if depth else None
        holder: Any = None
        if depth >= limits.DEPTH.most:
            raise DamagedError(f"it is nested over {limits.DEPTH.most} levels deep")
        if not depth:
            holder = self._log
        elif tag == "trace" and parent is self._log:
            self.end_trace()
            holder, self._traces = self._trace, self._traces + 1
        elif tag == "event" and (parent is self._trace or parent is self._log):
            holder = _Attributes(self.parser.CurrentLineNumber, self.parser.CurrentColumnNumber + 1)
        elif tag == "values":
            holder = parent
        elif "key" in given and parent is not None:
            value = _value(tag, given.get("value", ""))
            holder = value if tag in _COLLECTIONS else None
            if isinstance(parent, list):
                parent.append(value)
            else:
                parent[given["key"]] = value
        self._open.append(holder)

    def _end(self, _name: str) -> None:
        if isinstance(closed := self._open.pop(), _Attributes):
            self._events.append((closed, *closed.place))
        elif closed is self._trace:
            self.end_trace()


class _Attributes(dict[str, Any]):
    """Those of an event."""

    def __init__(self, line: int, column: int) -> None:
        self.place = line, column


def _value(tag: str, text: str) -> Any:
    """One that is not of its type stays text, and is refused if it is a field of ours."""
    with suppress(ValueError):
        match tag:
            case "int":
                return int(text)
            case "float":
                return float(text)
            case "boolean" if text.lower() in ("true", "1", "false", "0"):
                return text.lower() in ("true", "1")
            case "list":
                return []
            case "container":
                return {}
    return text


def _refuse_entity(name: str, *_: object) -> None:
    raise DamagedError(f"it declares the entity `{name}`, which XES has no use for")
