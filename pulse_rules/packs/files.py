"""A file, as a pack reads it: as JSON Lines, as one JSON document, or as text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from ..errors import InputError
from ..reading import limits
from ..reading.container import TOO_LONG, DamagedError
from ..reading.documents import unreadable
from ..reading.json_lines import JsonLines
from ..reading.json_reader import JsonDocument, read_json
from ..reading.json_values import spans_lines
from ..reading.source import Key, Origin, Source, Span
from ..reading.streams import Stream, start_of_text
from ..results.findings import Location
from .registry import glimpse_of

_ONE_A_LINE = "write one JSON object a line, as `jq -c '.[]'` does for a list"


class Record(NamedTuple):
    """A JSON value, and the line on which it starts."""

    value: Any
    line: int
    origin: Origin

    def at(self, *keys: Key) -> Origin:
        """The place of a value within it, for `FactSheet.add`."""
        return (self.origin, *keys)

    def within(self, key: Key) -> "Record":
        return Record(self.value[key], self.line, self.at(key))


class PackFile:
    """It may be compressed, in any Unicode encoding, or a pipe. What cannot be read is reported."""

    def __init__(self, stream: Stream) -> None:
        self.path = stream.name
        self._stream = stream
        self._head = stream.head()
        self.start = glimpse_of(self.path, self._head)
        self._errors: list[InputError] = []
        self._lines: dict[int, _Line] = {}

    def records(self, secret: re.Pattern[str] | None = None) -> Iterator[Record]:
        """The object on each line, or the one object that is spread over all of them.

        No excerpt shows what the last group of a match of `secret` holds.
        """
        if spans_lines(start_of_text(self._head)) and self._is_one_value():
            if (whole := self._object_in(self._source.data, 0, secret)) is not None:
                yield whole
            return
        container, number = JsonLines(self._stream, self._head), 0
        for batch in container.batches():
            for data in batch.text.split(b"\n"):
                if data.strip() and (record := self._object_in(_one_line(data), number, secret)):
                    yield record
                number += 1
        self._errors += container.errors
        if not (self._lines or self._errors):
            self._errors.append(
                InputError("syntax-error", "the file is empty", Location(self.path))
            )

    def document(self) -> Record | None:
        """The whole file as one JSON value, or None if it is not that."""
        try:
            document, value, flaw = read_json(self._source)
        except InputError as error:
            flaw = error
        if flaw:
            self._errors.append(flaw)
            return None
        return Record(value, document.locate().line or 1, (document,))

    def text(self) -> str | None:
        """With each line ending as a newline. None if it is not text."""
        try:
            return self._source.text
        except InputError as error:
            self._errors.append(error)
            return None

    def at(self, start: int, end: int) -> Origin:
        """The place of a slice of `text()`, for `FactSheet.add`."""
        return (_Slice(self._source, (start, end)),)

    @cached_property
    def _source(self) -> Source:
        data = bytearray()
        try:
            for block in self._stream.blocks():
                data += block
                if len(data) > limits.DOCUMENT_BYTES.most:
                    raise limits.DOCUMENT_BYTES.exceeded(Location(self.path))
        except (DamagedError, OSError) as error:
            raise unreadable(self.path, error) from None
        return Source(self.path, bytes(data))

    def _is_one_value(self) -> bool:
        """Not if it is a log whose first line is cut short. Otherwise one error serves for all."""
        try:
            text = self._source.text
        except InputError:
            return False
        with suppress(InputError):
            return bool(read_json(self._source))
        return re.search(r'^\{\s*".*\}\s*$', text, re.MULTILINE) is None

    def _object_in(self, data: bytes, before: int, secret: re.Pattern[str] | None) -> Record | None:
        line = _Line(self.path, data, before, secret)
        try:
            value = line.read()
        except InputError as error:
            self._errors.append(error)
            return None
        number = before + 1
        if b"\n" in data or b"\r" in data:
            number = line.locate().line or number
        self._lines[number] = line
        return Record(value, number, (line,))


def _one_line(data: bytes) -> bytes:
    return data.rstrip().replace(b"\r", b" ")


class _Slice:
    def __init__(self, source: Source, span: Span) -> None:
        self._source, self._span = source, span

    def locate(self, keys: Sequence[Key] = ()) -> Location:
        return self._source.locate(self._span)


class _Line:
    """One record's bytes. A log has too many to keep each parsed."""

    __slots__ = ("_before", "_data", "_path", "_secret")

    def __init__(self, path: str, data: bytes, before: int, secret: re.Pattern[str] | None) -> None:
        self._path, self._data, self._before, self._secret = path, data, before, secret

    def read(self) -> dict[str, Any]:
        if self._data == TOO_LONG:
            raise limits.LINE_BYTES.exceeded(Location(self._path, None, self._before + 1, 1))
        try:
            _, value, flaw = read_json(self._source(), is_log_line=b"\n" not in self._data)
        except InputError as error:
            raise self._reworded(error) from None
        if flaw:
            raise flaw
        if not isinstance(value, dict):
            raise InputError(
                "syntax-error", "this is not a JSON object", self.locate(), _ONE_A_LINE
            )
        return value

    def locate(self, keys: Sequence[Key] = (), *, at_key: bool = False) -> Location:
        return JsonDocument(self._source()).locate(keys, at_key=at_key)

    def _reworded(self, error: InputError) -> InputError:
        message = re.sub(r'^".* (?=is not valid Unicode$)', "this text ", error.message)
        if b"\n" not in self._data:
            message = message.replace("the file is empty", "this is a comment, not a JSON object")
            message = message.replace("the file", "the line")
        advice = _ONE_A_LINE if "one document" in error.help else error.help
        return InputError(error.rule, message, error.location, advice)

    def _source(self) -> Source:
        if self._secret is None:
            return Source(self._path, self._data, lines_before=self._before)
        return _Discreet(self._path, self._data, self._before, self._secret)


class _Discreet(Source):
    def __init__(self, path: str, data: bytes, before: int, secret: re.Pattern[str]) -> None:
        super().__init__(path, data, lines_before=before)
        self._secret = secret

    def locate(self, span: Span, pointer: str | None = None) -> Location:
        def hide(found: re.Match[str]) -> str:
            start, end = (offset - found.start() for offset in found.span(found.lastindex or 0))
            return found[0][:start] + re.sub(".", "*", found[0][start:end]) + found[0][end:]

        masked = self._secret.sub(hide, self.text).encode()
        return Source(self.path, masked, lines_before=self._lines_before).locate(span, pointer)
