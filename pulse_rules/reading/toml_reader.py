"""Reads TOML. `tomllib` keeps no positions, so a key is found by parsing ever more lines."""

import json
import re
import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from ..results.findings import Location
from . import limits
from .parsed import Parsed
from .source import Document, Key, Source, pointer_to

_WHERE = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")
_STRING_OR_COMMENT = re.compile(r""" "(?:[^"\\\n]|\\.)*" | '[^'\n]*' | (\#.*) """, re.VERBOSE)
_ABSENT = object()


def read_toml(source: Source) -> Parsed:
    """Dates become text, so that the value is JSON."""
    try:
        value = json.loads(json.dumps(tomllib.loads(source.text), default=str))
    except RecursionError:
        raise limits.DEPTH.exceeded(Location(source.path)) from None
    except ValueError as error:
        where, offset = _WHERE.search(str(error)), len(source.text)
        if where and where[1]:
            offset = source.line_starts[int(where[1]) - 1] + int(where[2]) - 1
        cause = _WHERE.sub("", str(error))
        message = f"this is not TOML: {cause[:1].lower()}{cause[1:]}"
        raise source.syntax_error(message, offset) from None
    return Parsed(_TomlDocument(source), value)


class _TomlDocument(Document):
    def reread(self) -> Any:
        return read_toml(self.source).value

    def _outline(self) -> None:
        return None

    def locate(self, keys: Sequence[Key] = (), *, at_key: bool = False) -> Location:
        start, end = self._statement_with(keys)
        text = _STRING_OR_COMMENT.sub(
            lambda found: " " * len(found[0]) if found[1] else found[0], self.source.text[start:end]
        )
        value = _lookup(self.reread(), keys)
        names = [key for key in keys if isinstance(key, str)]
        words = [*[value] * (isinstance(value, str) and not at_key), *names[-1:]]
        patterns = (rf"(?<![\w-]){re.escape(word)}(?![\w-])" for word in words if word)
        found = next(filter(None, (re.search(each, text) for each in patterns)), None)
        first, last = found.span() if found else (0, len(text.rstrip()))
        return self.source.locate((start + first, start + last), pointer_to(keys))

    def _statement_with(self, keys: Sequence[Key]) -> tuple[int, int]:
        starts = self.source.line_starts
        lines = range(len(starts))

        def is_defined_by(line: int) -> bool:
            parsed = (self._first_lines(count) for count in lines[line:])
            return _lookup(next(v for v in parsed if v is not None), keys) is not _ABSENT

        first = max(bisect_left(lines, True, hi=len(lines) - 1, key=is_defined_by), 1)
        last = next(count for count in lines[first:] if self._first_lines(count) is not None)
        return starts[first - 1], starts[last]

    def _first_lines(self, count: int) -> dict[str, Any] | None:
        """None if they end within a statement."""
        try:
            return tomllib.loads(self.source.text[: self.source.line_starts[count]])
        except tomllib.TOMLDecodeError:
            return None


def _lookup(value: Any, keys: Sequence[Key]) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (LookupError, TypeError):
        return _ABSENT
    return value
