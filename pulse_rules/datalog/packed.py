"""Input rows, held column by column as JSON text.

That is the fastest way into DuckDB that needs no file and no Arrow, and it takes a fraction of the
memory of tuples.
"""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any, TypeAlias

from msgspec.json import Encoder, decode

_encode = Encoder(enc_hook=str).encode


class PackedRows:
    def __init__(self, width: int, rows: Sequence[Sequence[object]] = ()) -> None:
        self._columns: list[list[bytes]] = [[] for _ in range(width)]
        self._length = 0
        self.extend(rows)

    def extend(self, rows: Sequence[Sequence[object]]) -> None:
        """Add rows. Values past the last column are dropped."""
        self._length += len(rows)
        for index, pieces in enumerate(self._columns if rows else ()):
            pieces.append(_encode(list(map(itemgetter(index), rows)))[1:-1])

    def merge(self, other: "PackedRows") -> None:
        self._length += len(other)
        for pieces, more in zip(self._columns, other._columns, strict=True):
            pieces += more

    def arrays(self) -> list[str]:
        """Each column as a JSON array."""
        return [f"[{b','.join(pieces).decode()}]" for pieces in self._columns]

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        if not self._columns:
            return iter([()] * self._length)
        return zip(*map(decode, self.arrays()), strict=True)


Rows: TypeAlias = PackedRows | Sequence[Sequence[object]]
