"""Reads and writes the files in a database."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..errors import UsageError
from ..traces.scratch import Scratch
from .database import Connection, stored_schema
from .stored import File

_CHUNK_BYTES = 2**22
_FASTEST = 1


def read_files(connection: Connection, scratch: Scratch | None) -> list[File]:
    """In the order in which they were first loaded. A trace is copied out only to a scratch."""
    stored = stored_schema(connection)
    parts: dict[str, dict[str, bytes]] = defaultdict(dict)
    texts = (
        f"SELECT key, attachment, bytes FROM {stored}.content "
        f"SEMI JOIN (FROM {stored}.file WHERE role != 'trace') USING (key) ORDER BY chunk"
    )
    for key, attachment, chunk in connection.execute(texts).fetchall():
        parts[key][attachment] = parts[key].get(attachment, b"") + _unpacked(chunk)
    index = f"SELECT key, path, role, insist, digest FROM {stored}.file ORDER BY number"
    files = [
        File(*row)._replace(parts=parts[row[0]]) for row in connection.execute(index).fetchall()
    ]
    if any(file.role != "trace" and "" not in file.parts for file in files):
        raise UsageError("the database is damaged: a stored file has no contents")
    return [
        file._replace(copy=_copy_out(connection, file.key, scratch.file()))
        if scratch and file.role == "trace"
        else file
        for file in files
    ]


def write_files(connection: Connection, before: Sequence[File], after: Sequence[File]) -> None:
    stored = stored_schema(connection)
    kept = {(f.key, f.digest) for f in before} & {(f.key, f.digest) for f in after}
    gone = [file.key for file in before if (file.key, file.digest) not in kept]
    connection.execute(
        f"DELETE FROM {stored}.content WHERE key IN (SELECT unnest($1::VARCHAR[]))", [gone]
    )
    new = [file for file in after if (file.key, file.digest) not in kept]
    chunks = (
        (file.key, attachment, 0, zlib.compress(data, _FASTEST))
        for file in new
        for attachment, data in file.parts.items()
    )
    _insert(connection, f"{stored}.content", chunks, 10_000)
    for file in new:
        if file.copy:
            _insert(connection, f"{stored}.content", _chunks_of(file.key, file.copy), 4)
    connection.execute(f"DELETE FROM {stored}.file")
    rows = ((f.key, n, f.path, f.role, f.insist, f.digest) for n, f in enumerate(after))
    _insert(connection, f"{stored}.file", rows, 10_000)


def _insert(
    connection: Connection, table: str, rows: Iterable[Sequence[object]], batch_size: int
) -> None:
    waiting = iter(rows)
    while columns := list(map(list, zip(*islice(waiting, batch_size), strict=True))):
        outputs = ", ".join(f"unnest(${number + 1})" for number in range(len(columns)))
        connection.execute(f"INSERT INTO {table} SELECT {outputs}", columns)


def _chunks_of(key: str, copy: Path) -> Iterator[tuple[str, str, int, bytes]]:
    with copy.open("rb") as file:
        for number, chunk in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
            yield key, "", number, zlib.compress(chunk, _FASTEST)


def _copy_out(connection: Connection, key: str, copy: Path) -> Path:
    query = f"SELECT bytes FROM {stored_schema(connection)}.content WHERE key = $1 ORDER BY chunk"
    connection.execute(query, [key])
    with copy.open("wb") as file:
        file.writelines(_unpacked(chunk) for (chunk,) in iter(connection.fetchone, None))
    return copy


def _unpacked(chunk: bytes) -> bytes:
    try:
        return zlib.decompress(chunk)
    except (zlib.error, TypeError) as error:
        raise UsageError(f"the database is damaged: {error}") from None
