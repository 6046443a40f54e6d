"""CSV and TSV. DuckDB reads the rows. A record's line is the one on which its row starts."""

import csv
import glob
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from .....datalog.store import Store
from .....errors import InputError
from .....reading import limits
from .....reading.container import Column, DamagedError, Record, Rows
from .....reading.headers import Header
from .....reading.json_lines import JsonLines
from .....reading.source import as_text
from .....reading.streams import Stream
from .....results.findings import Excerpt, Location
from .tables import Table

if TYPE_CHECKING:
    from _csv import Reader

_READ = """
SELECT {values} FROM read_csv(
    $path, auto_detect = false, header = false, hive_partitioning = false, compression = 'none',
    columns = {{{types}}}, delim = $separator, quote = '"', escape = '"', new_line = '\\n',
    max_line_size = {longest}, buffer_size = {longest}, store_rejects = true
)
"""
# Few cells are padded, and to ask is faster than to trim.
_TRIMMED = "if(starts_with({0}, ' ') OR ends_with({0}, ' '), trim({0}), {0})"
_REJECTED = """
SELECT DISTINCT ON (line_byte_position) line_byte_position, error_type::VARCHAR, csv_line
FROM reject_errors ORDER BY ALL
"""
_FORGET_REJECTED = "DROP TABLE reject_errors; DROP TABLE reject_scans"
_PROBLEMS = {
    "MISSING COLUMNS": "this row has fewer cells than the header",
    "TOO MANY COLUMNS": "this row has more cells than the header",
    "INVALID ENCODING": "this row is not UTF-8 text; save the file as UTF-8",
    "LINE SIZE OVER MAXIMUM": "this row is too long",
}
_BAD_QUOTE = "this row has a quote that is never closed, or text after a closing one"
_LONGEST_EXCERPT = 120


class Delimited(Table):
    def __init__(self, stream: Stream, header: Header, copy: Path, store: Store) -> None:
        """`copy` is where to write its rows as plain UTF-8."""
        super().__init__(stream.name)
        self.size, self.columns = stream.size, [Column(n.strip(), "VARCHAR") for n in header.names]
        self._stream, self._header, self._copy, self._store = stream, header, copy, store
        self._rejected: list[int] = []
        """The number of each row that DuckDB refused, among all the rows."""

    def batches(self) -> Iterator[Rows]:
        self._write_copy()
        header, aliases = self._header, self.aliases.split(", ")
        query = _READ.format(
            values=", ".join(_TRIMMED.format(alias) for alias in aliases),
            types=", ".join(f"{alias}: 'VARCHAR'" for alias in aliases),
            longest=limits.LINE_BYTES.most,
        )
        parameters: dict[str, object] = {
            "path": glob.escape(str(self._copy)),
            "separator": header.separator,
        }
        for rows in self._staged(self._store, query, parameters):
            self._note_rejected()
            is_filled = " OR ".join(f"{alias} != ''" for alias in aliases)
            yield rows._replace(query=f"{rows.query} WHERE {is_filled}")

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        places = dict(self._places_of(sorted(numbers)))
        return {number: Record(places.get(number, Location(self.path))) for number in numbers}

    def _places_of(self, numbers: Sequence[int]) -> Iterator[tuple[int, Location]]:
        """The rows between two of them are passed over without a line of Python for each."""
        # How many rows were taken before each that was not.
        gaps = [row - index for index, row in enumerate(self._rejected)]
        with self._copy.open(encoding="latin-1") as text, self._copy.open("rb") as lines:
            reader, rows_read, lines_read = self._reader(text), 0, 0
            rows = reader if len(self.columns) == 1 else filter(None, reader)
            for number in numbers:
                row = number + bisect_right(gaps, number)
                try:
                    cells = next(islice(rows, row - rows_read, None))
                except (StopIteration, csv.Error):
                    return
                line = reader.line_num - sum(cell.count("\n") for cell in cells)
                first = next(islice(lines, max(line - lines_read - 1, 0), None), b"")
                rows_read, lines_read = row + 1, line
                yield number, self._location(line, first)

    def _reader(self, lines: Iterable[str]) -> "Reader":
        csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES.most))
        return csv.reader(lines, delimiter=self._header.separator)

    def _write_copy(self) -> None:
        """Every line keeps its number. A header, which `cat` may have repeated, becomes blank."""
        lines, title = JsonLines(self._stream, self._stream.head()), self._header.line
        header = b"\n" + self._header.text + b"\n"
        with self._copy.open("wb") as copy:
            for batch in lines.batches():
                text = b"\n" + batch.text.replace(b"\r", b"") + b"\n"
                if title:
                    skipped = min(title, batch.records)
                    text = b"\n" * (skipped + 1) + text.split(b"\n", skipped + 1)[-1]
                    title -= skipped
                copy.write(text.replace(header, b"\n\n")[1:])
        self.errors += lines.errors

    def _note_rejected(self) -> None:
        rejected = self._store.run(_REJECTED)
        self._store.run(_FORGET_REJECTED)
        if not rejected:
            return
        rows = enumerate(self._rows())
        for position, kind, _ in rejected:
            # DuckDB counts from 1, and may start a row at the blank lines before it.
            found = next((each for each in rows if each[1][0] >= position - 1), None)
            if found is None:
                raise DamagedError(_BAD_QUOTE)
            number, (_, line, text) = found
            self._rejected.append(number)
            if text.strip(b" \t\n\x1a`" + self._header.separator.encode()):
                problem, advice = _PROBLEMS.get(kind, _BAD_QUOTE), "it was left out of the audit"
                location = self._location(line, text)
                self.errors.append(InputError("syntax-error", problem, location, advice))

    def _rows(self) -> Iterator[tuple[int, int, bytes]]:
        """Where each row starts, with its line's number and text."""
        taken: list[bytes] = []

        def lines(file: Iterator[bytes]) -> Iterator[str]:
            for line in file:
                taken.append(line)
                yield line.decode("latin-1")

        offset, number = 0, 1
        with self._copy.open("rb") as file, suppress(csv.Error):
            for cells in self._reader(lines(file)):
                # With one column, a blank line is a row whose cell is empty.
                if cells or len(self.columns) == 1:
                    yield offset, number, taken[0]
                offset, number = offset + sum(map(len, taken)), number + len(taken)
                taken.clear()

    def _location(self, line: int, text: bytes) -> Location:
        shown = as_text(text.decode(errors="replace").rstrip("\n"))[:_LONGEST_EXCERPT]
        return Location(self.path, None, line, 1, Excerpt(shown, 0, len(shown)))
