"""The rows of a query, as a table for people, as JSON or as CSV."""

import csv
import io
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

from .terminal import counted, visible, width

Rows = Sequence[Sequence[Any]]

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def table_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    cells = [[visible("NULL" if c is None else _text(c)) for c in row] for row in [columns, *rows]]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    numeric = [any(type(row[i]) in (int, float) for row in rows) for i in range(len(columns))]
    cells.insert(1, ["-" * each for each in widths])
    for line in cells:
        padded = (
            padding + cell if is_number else cell + padding
            for cell, most, is_number in zip(line, widths, numeric, strict=True)
            for padding in [" " * (most - width(cell))]
        )
        yield "  ".join(padded).rstrip()
    yield f"({counted(len(rows), 'row')})"


def rows_as_json(columns: Sequence[str], rows: Rows) -> list[dict[str, Any]]:
    """A repeated column name gets a number, so that no value is lost."""
    keys: list[str] = []
    for name in columns:
        spellings = (f"{name}_{number}" if number else name for number in range(len(columns) + 1))
        keys.append(next(key for key in spellings if key not in keys))
    return [dict(zip(keys, map(_finite, row), strict=True)) for row in rows]


def json_lines(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    objects = list(map(_json, rows_as_json(columns, rows)))
    yield "[\n  " + ",\n  ".join(objects) + "\n]" if objects else "[]"


def csv_lines(columns: Sequence[str], rows: Rows, *, on_terminal: bool = False) -> Iterator[str]:
    # With CRLF the writer quotes a cell that has either character; the line ending is then ours.
    for row in [columns, *rows]:
        cells = [
            "'" + cell
            if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS)
            else _text(cell)
            for cell in row
        ]
        csv.writer(line := io.StringIO()).writerow(map(visible, cells) if on_terminal else cells)
        yield line.getvalue().removesuffix("\r\n")


def _text(cell: object) -> str:
    return "" if cell is None else cell if isinstance(cell, str) else _json(cell)


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, list):
        return list(map(_finite, value))
    if isinstance(value, dict):
        return {key: _finite(member) for key, member in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
