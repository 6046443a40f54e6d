"""Parquet, with a column for each field. A record's line is its row, from 1."""

import glob
from collections.abc import Collection, Iterator
from pathlib import Path

from ..datalog.sql import literal, quote
from ..datalog.store import Store
from ..results import Location
from .container import Container, Record, Selection

_ROWS_PER_BATCH = 1_000_000
_FILE = "read_parquet($path, hive_partitioning = false)"
_STRUCTURED = ("calls", "consumed", "emitted", "data")


class Parquet(Container):
    """Raises duckdb.Error if the file is damaged."""

    def __init__(self, name: str, file: Path, store: Store) -> None:
        super().__init__(name)
        self.size = file.stat().st_size
        self._parameters = {"path": glob.escape(str(file.absolute()))}
        described = store.run(f"DESCRIBE FROM {_FILE}", (), self._parameters)
        self.columns: dict[str, str] = {column: kind for column, kind, *_ in described}
        [(self._rows,)] = store.run(f"SELECT count(*) FROM {_FILE}", (), self._parameters)

    def batches(self) -> Iterator[Selection]:
        fields = ", ".join(
            f"{literal(name)}, {_as_json(name, kind)}" for name, kind in self.columns.items()
        )
        # A column or a struct has a field for every row, so here null can only mean "left out".
        query = (
            "SELECT file_row_number - $start AS number, "
            f"json_strip_nulls(json_object({fields}))::VARCHAR AS line FROM {_FILE} "
            "WHERE file_row_number >= $start AND file_row_number < $end"
        )
        for start in range(0, self._rows, _ROWS_PER_BATCH):
            end = min(start + _ROWS_PER_BATCH, self._rows)
            self.bytes_read = self.size * end // self._rows
            yield Selection(query, {**self._parameters, "start": start, "end": end}, end - start)

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        return {number: Record(Location(self.path, f"/{number}", number + 1)) for number in numbers}


def _as_json(name: str, kind: str) -> str:
    column = quote(name)
    if kind.startswith("TIMESTAMP") and not kind.endswith("]"):
        # A Parquet timestamp counts from the epoch, with or without a zone.
        return f"coalesce(ns_as_json(try(epoch_ns({column}))), to_json({column}::VARCHAR))"
    if name in _STRUCTURED and kind == "VARCHAR":
        return f"CASE WHEN json_valid({column}) THEN json({column}) ELSE to_json({column}) END"
    if kind in ("DOUBLE", "FLOAT"):
        # Data frames turn a column of whole numbers into floats, and its gaps into NaN.
        exact = (
            f"{column} = floor({column}) AND abs({column}) < 2 ** {53 if kind == 'DOUBLE' else 24}"
        )
        return (
            f"CASE WHEN {exact} THEN to_json({column}::BIGINT) "
            f"WHEN NOT isnan({column}) THEN to_json({column}) END"
        )
    if kind.startswith("DECIMAL") and not kind.endswith("]"):
        return f"{column}::VARCHAR::JSON"
    return column
