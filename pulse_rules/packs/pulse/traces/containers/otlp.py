"""OTLP in protobuf, and the messages of the Collector's file exporter, each after its length."""

import io
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

from .....errors import InputError
from .....json_text import encode
from .....reading import limits
from .....reading.container import Container, DamagedError, Lines, Record
from .....reading.streams import FURTHEST_SKIP, Stream, unpacked
from .....results.findings import Location

_SPANS_PER_BATCH = 2000
_LENGTH_BYTES = 4


class Otlp(Container):
    """A record is a span in protobuf or an export in JSON. Its line is its number, from 1."""

    def __init__(self, stream: Stream, *, has_lengths: bool) -> None:
        super().__init__(stream.name)
        self.size, self._has_lengths = stream.size, has_lengths
        self._file = stream.as_file()

    def batches(self) -> Iterator[Lines]:
        with self._file.open("rb") as file:
            messages = _after_lengths(file) if self._has_lengths else [file.read()]
            for number, message in enumerate(messages, 1):
                self.bytes_read = min(file.tell(), self.size)
                try:
                    yield from _as_lines(unpacked(message, FURTHEST_SKIP))
                except DamagedError as error:
                    problem = f"message {number} of this file cannot be read: {error}"
                    self.errors.append(InputError("unreadable-file", problem, Location(self.path)))

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        return {number: Record(Location(self.path, f"/{number}", number + 1)) for number in numbers}


def _after_lengths(file: io.BufferedReader) -> Iterator[bytes]:
    while prefix := file.read(_LENGTH_BYTES):
        length = int.from_bytes(prefix, "big")
        message = file.read(min(length, FURTHEST_SKIP))
        if len(prefix) < _LENGTH_BYTES or len(message) < length:
            raise DamagedError("it ends in the middle of a message")
        yield message


def _as_lines(message: bytes) -> Iterator[Lines]:
    if message.startswith(b"{"):
        if len(message) > limits.LINE_BYTES.most:
            raise DamagedError(limits.LINE_BYTES.exceeded(Location("")).message)
        yield Lines(message.replace(b"\n", b" "), 1)
        return
    exports = _one_span_each(message)
    while lines := list(map(encode, islice(exports, _SPANS_PER_BATCH))):
        yield Lines(b"\n".join(lines), len(lines), "spans")


def _one_span_each(message: bytes) -> Iterator[dict[str, Any]]:
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.trace.v1.trace_pb2 import TracesData

    try:
        traces = TracesData.FromString(message)
    except DecodeError:
        raise DamagedError("it is damaged or cut short, or holds no OTLP traces") from None
    for each in traces.resource_spans:
        resource = MessageToDict(each.resource)
        for span in (span for scope in each.scope_spans for span in scope.spans):
            scopes = [{"spans": [MessageToDict(span)]}]
            yield {"resourceSpans": [{"resource": resource, "scopeSpans": scopes}]}
