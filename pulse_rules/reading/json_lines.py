"""JSON Lines. A record's number is its line's, so a blank line is a record too."""

from codecs import BOM_UTF8
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from ..errors import InputError
from ..results.findings import Location
from . import limits
from .container import TOO_LONG, Container, DamagedError, Lines, Record
from .streams import FURTHEST_SKIP, Stream, as_utf8

_Parts = Sequence[bytes | memoryview]


class TextContainer(Container):
    def __init__(self, stream: Stream, head: bytes) -> None:
        super().__init__(stream.name)
        self.size = stream.size
        self._stream = stream
        self._head = head

    def _blocks(self) -> Iterator[bytes]:
        for block in as_utf8(self._stream.blocks(), self._head):
            self.bytes_read = self._stream.position
            yield block

    def _stop(self, cause: Exception, line: int) -> None:
        message = f"the file cannot be read past this point: {cause}"
        advice = "all before it was read"
        location = Location(self.path, None, line, 1)
        self.errors.append(InputError("unreadable-file", message, location, advice))


class JsonLines(TextContainer):
    def __init__(self, stream: Stream, head: bytes) -> None:
        super().__init__(stream, head)
        self._ends = [0]
        """How many lines had been read after each piece, so that a second read can skip most."""

    def batches(self) -> Iterator[Lines]:
        try:
            for piece in map(_joined, self._pieces()):
                count = piece.count(b"\n") + 1
                self._ends.append(self._ends[-1] + count)
                yield Lines(piece, count)
        except (DamagedError, OSError) as error:
            self._stop(error, self._ends[-1] + 1)

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        found = {number: Record(Location(self.path, None, number + 1, 1)) for number in numbers}
        wanted = sorted(numbers, reverse=True)
        # A file that has been cut since has fewer lines, and its findings then have no excerpt.
        with suppress(DamagedError, OSError, IndexError):
            for (first, end), parts in zip(pairwise(self._ends), self._pieces(), strict=False):
                lines = _joined(parts).split(b"\n") if wanted[-1] < end else []
                while wanted and wanted[-1] < end:
                    number = wanted.pop()
                    text = lines[number - first].removesuffix(b"\r")
                    found[number] = found[number]._replace(text=text)
                if not wanted:
                    break
        return found

    def _pieces(self) -> Iterator[_Parts]:
        """Runs of whole lines, without the last newline."""
        unfinished: list[bytes] = []
        length = 0
        for block in self._blocks():
            end = block.rfind(b"\n")
            length += len(block) if end < 0 else block.find(b"\n")
            if length > limits.LINE_BYTES.most:
                unfinished = [TOO_LONG]
                if end >= 0:
                    start = block.find(b"\n")
                    block, end = block[start:], end - start
                elif length > FURTHEST_SKIP:
                    yield unfinished
                    raise DamagedError("the line before has no end in sight")
            elif end < 0:
                unfinished.append(block)
            if end >= 0:
                yield [*unfinished, memoryview(block)[:end]]
                unfinished, length = [block[end + 1 :]], len(block) - end - 1
        if any(unfinished):
            yield unfinished


def _joined(parts: _Parts) -> bytes:
    """Files that were put together with `cat` have a BOM wherever one began."""
    piece = b"".join(parts)
    return (
        piece.replace(b"\n" + BOM_UTF8, b"\n").removeprefix(BOM_UTF8) if b"\xef" in piece else piece
    )
