"""JSON that is not one record a line: arrays, and objects that are spread over lines.

A regular expression finds where each member ends, without parsing it. So an array may be of any
length, and a broken member costs only itself.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from operator import itemgetter

from ..results.findings import Location
from . import limits
from .container import TOO_LONG, DamagedError, Lines, Record
from .json_lines import TextContainer

_Member = tuple[bytes, bytes]
"""The brackets, commas and space before a member, and the member."""

_GAP = rb"(?:[\s,\[\]]|\xef\xbb\xbf)*+"
_STRING = rb'"(?:[^"\\\n]++|\\.)*+"'
# A comment or a Markdown fence is no event, but it is one fault and not one for each word.
_REMARK = rb"(?://|#|```)[^\n]*+(?=\n)"
_LONGEST_ESCAPE = len(r"\uD83D\uDE00")
_END = b"\0"
# A tab is space between values and a fault inside a string, exactly as a newline is.
_ONTO_LINES = bytes.maketrans(b"\n\0", b"\t\n")
_skip = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode


def spans_lines(head: bytes) -> bool:
    """Whether a text that starts so is an array or spread-out objects, rather than JSON Lines."""
    head = re.sub(rb"\A(\s*%s)+" % _REMARK, b"", head)
    if re.match(rb'\s*(\[\s*([{\[\]"]|$)|[{\[][ \t\r]*\n)', head):
        return True
    text = head.decode(errors="replace").lstrip()
    try:
        value, end = _skip(text)
    except json.JSONDecodeError as error:
        # A first line that was cut short fails at once; a long document, where `head` ends.
        return text[:1] == "{" and error.lineno > 3
    except RecursionError:
        return False
    return isinstance(value, list) or (isinstance(value, dict) and "\n" in text[:end])


@cache
def _members() -> re.Pattern[bytes]:
    """Matches each member in turn. Its last match is whatever is left, however little."""
    inside = rb'[^"\[\]{}]++|' + _STRING
    nested = inside
    for _ in range(limits.DEPTH.most):
        nested = rb"%s|[\[{](?:%s)*+[\]}]" % (inside, nested)
    word = _REMARK + rb'|[^\s,\[\]{"\0]++(?=[\s,\[\]{"])'
    return re.compile(rb"(%s)(\{(?:%s)*+\}|%s|%s|(?s:.+))" % (_GAP, nested, _STRING, word))


class JsonValues(TextContainer):
    def batches(self) -> Iterator[Lines]:
        line = 1
        try:
            for members, newlines in self._runs():
                line += newlines
                if members:
                    text = _END.join(map(itemgetter(1), members))
                    yield Lines(text.translate(_ONTO_LINES), len(members))
        except (DamagedError, OSError) as error:
            self._stop(error, line)

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        found = dict.fromkeys(numbers, Record(Location(self.path)))
        wanted, first = sorted(numbers, reverse=True), 0
        place, is_array = (1, 1), False
        with suppress(DamagedError, OSError):
            for members, _ in self._runs():
                is_array |= first == 0 and bool(members) and b"[" in members[0][0]
                passed = 0
                while wanted and (index := wanted[-1] - first) < len(members):
                    gap, text = members[index]
                    start = _after(place := _past(place, members[passed:index]), gap)
                    location = Location(self.path, f"/{wanted[-1]}" if is_array else None, *start)
                    found[wanted.pop()], passed = Record(location, text), index
                if not wanted:
                    break
                place, first = _past(place, members[passed:]), first + len(members)
        return found

    def _runs(self) -> Iterator[tuple[list[_Member], int]]:
        """Members, a block at a time, with the number of newlines that they and their gaps hold."""
        rest, needed, depth = b"", 0, 0
        for block in self._ended_blocks():
            rest += (block or b"").replace(_END, b"\x01")
            if block is not None and len(rest) < needed:
                continue
            members, newlines = [], rest.count(b"\n")
            while True:
                *whole, (gap, tail) = _members().findall(rest + _END)
                members += whole
                tail = tail[:-1]
                if not tail or (end := _end_of_broken(gap, tail, block is None)) is None:
                    break
                members.append((gap, tail[:end]))
                rest = tail[end:]
            if max(map(len, map(itemgetter(1), members)), default=0) > limits.LINE_BYTES.most:
                members = list(map(_within_limit, members))
            if len(tail) > limits.LINE_BYTES.most:
                yield [*members, (gap, TOO_LONG)], newlines - tail.count(b"\n")
                raise DamagedError("the record that starts here is too long to find its end")
            rest = gap + tail
            # A long member is scanned from its start each time, so ask for twice as much.
            needed = min(2 * len(rest), limits.LINE_BYTES.most + len(gap) + 1)
            gaps = b"".join([*map(itemgetter(0), members), rest * (block is None)])
            depth += gaps.count(b"[") - gaps.count(b"]")
            yield members, newlines - rest.count(b"\n")
        if depth > 0:
            raise DamagedError("it ends before its array does")

    def _ended_blocks(self) -> Iterator[bytes | None]:
        yield from self._blocks()
        yield None


def _end_of_broken(gap: bytes, tail: bytes, is_final: bool) -> int | None:
    """Where to go on after a member that the pattern refused. None if it may just be unfinished."""
    if not is_final and _may_be_unfinished(tail.decode(errors="replace")):
        return None
    _, newline, indent = gap.rpartition(b"\n")
    sibling = rb"(?=\n[ \t]{0,%d}[{\]])" % len(indent) if newline else rb"\}(?=\s*,?\s*\{)"
    if found := re.search(sibling, tail):
        return found.end()
    # The last member leaves the array its closing bracket.
    return len(tail.rstrip().removesuffix(b"]")) if is_final else None


def _may_be_unfinished(text: str) -> bool:
    try:
        _skip(text)
    except json.JSONDecodeError as error:
        return error.msg.startswith("Unterminated") or error.pos > len(text) - _LONGEST_ESCAPE
    except RecursionError:
        pass
    return False


def _within_limit(member: _Member) -> _Member:
    gap, text = member
    if len(text) <= limits.LINE_BYTES.most:
        return member
    return gap, TOO_LONG + b"\n" * text.count(b"\n")


def _past(place: tuple[int, int], members: list[_Member]) -> tuple[int, int]:
    return _after(place, b"".join(map(b"".join, members)))


def _after(place: tuple[int, int], text: bytes) -> tuple[int, int]:
    """The line and column at which a text ends, given those at which it starts."""
    before, newline, last = text.rpartition(b"\n")
    width = len(last.decode(errors="replace"))
    return (
        (place[0] + before.count(b"\n") + 1, width + 1) if newline else (place[0], place[1] + width)
    )
