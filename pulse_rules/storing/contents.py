"""Reads and writes the files in a database."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..errors import UsageError
from ..reading.scratch import Scratch
from .database import Connection, stored_schema, table_names
from .files import File

_CHUNK_BYTES = 2**22
_FASTEST = 1


def read_files(connection: Connection, scratch: Scratch | None) -> list[File]:
    """In the order in which they were first loaded. A trace is copied out only to a scratch."""
    stored = stored_schema(connection)
    parts: dict[str, dict[str, bytes]] = defaultdict(dict)
    texts = (
        f"SELECT digest, attachment, bytes FROM {stored}.content WHERE attachment != '' "
        f"OR digest IN (SELECT digest FROM {stored}.file WHERE role != 'trace') ORDER BY attachment"
    )
    for digest, attachment, data in connection.execute(texts).fetchall():
        parts[digest][attachment] = _unpacked(data)
    index = f"SELECT * EXCLUDE (number) FROM {stored}.file ORDER BY number"
    files = [File(*row) for row in connection.execute(index).fetchall()]
    if any(file.role != "trace" and "" not in parts[file.digest] for file in files):
        raise UsageError("the database is damaged: a stored file has no contents")
    traces = {file.digest for file in files if file.role == "trace"}
    copies = {d: _copy_out(connection, d, scratch.file()) for d in traces} if scratch else {}
    return [file._replace(parts=parts[file.digest], copy=copies.get(file.digest)) for file in files]


def write_files(connection: Connection, before: Sequence[File], after: Sequence[File]) -> None:
    stored = stored_schema(connection)
    connection.execute(f"DELETE FROM {stored}.file")
    rows = ((number, *file.row) for number, file in enumerate(after))
    _insert(connection, f"{stored}.file", rows, 10_000)
    connection.execute(
        f"DELETE FROM {stored}.content WHERE digest NOT IN (SELECT digest FROM {stored}.file)"
    )
    kept = {file.digest for file in before}
    new = {file.digest: file for file in after if file.digest not in kept}
    texts = (
        (digest, attachment, 0, zlib.compress(data, _FASTEST))
        for digest, file in new.items()
        for attachment, data in file.parts.items()
    )
    _insert(connection, f"{stored}.content", texts, 10_000)
    for digest, file in new.items():
        if file.copy:
            _insert(connection, f"{stored}.content", _chunks_of(digest, file.copy), 4)


def paths_of_loops(connection: Connection) -> set[str]:
    if "loop" not in table_names(connection):
        return set()
    return {path for (path,) in connection.execute("SELECT path FROM loop").fetchall()}


def _insert(
    connection: Connection, table: str, rows: Iterable[Sequence[object]], batch_size: int
) -> None:
    waiting = iter(rows)
    while columns := list(map(list, zip(*islice(waiting, batch_size), strict=True))):
        outputs = ", ".join(f"unnest(${number + 1})" for number in range(len(columns)))
        connection.execute(f"INSERT INTO {table} SELECT {outputs}", columns)


def _chunks_of(digest: str, copy: Path) -> Iterator[tuple[str, str, int, bytes]]:
    with copy.open("rb") as file:
        for number, chunk in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
            yield digest, "", number, zlib.compress(chunk, _FASTEST)


def _copy_out(connection: Connection, digest: str, copy: Path) -> Path:
    content = f"{stored_schema(connection)}.content"
    query = f"SELECT bytes FROM {content} WHERE digest = $1 AND attachment = '' ORDER BY chunk"
    connection.execute(query, [digest])
    with copy.open("wb") as file:
        file.writelines(_unpacked(chunk) for (chunk,) in iter(connection.fetchone, None))
    return copy


def _unpacked(chunk: bytes) -> bytes:
    try:
        return zlib.decompress(chunk)
    except (zlib.error, TypeError) as error:
        raise UsageError(f"the database is damaged: {error}") from None
