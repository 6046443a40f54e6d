"""Parquet, with a column for each field."""

import glob
from collections.abc import Iterator
from pathlib import Path

from .....datalog.store import Store
from .....reading.container import Rows
from .tables import Table, columns_of

_ROWS_PER_BATCH = 1_000_000
_FILE = "read_parquet($path, hive_partitioning = false)"
_ARROW_SCHEMA = "SELECT 1 FROM parquet_kv_metadata($path) WHERE key = 'ARROW:schema'::BLOB"
_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1, "ns": 1e-3}


class Parquet(Table):
    """Raises duckdb.Error if the file is damaged."""

    def __init__(self, name: str, file: Path, store: Store) -> None:
        super().__init__(name)
        self.size = file.stat().st_size
        self._parameters: dict[str, object] = {"path": glob.escape(str(file.absolute()))}
        [(self._rows,)] = store.run(f"SELECT count(*) FROM {_FILE}", (), self._parameters)
        columns = columns_of(store, f"FROM {_FILE}", self._parameters)
        units = _units_in(file) if store.run(_ARROW_SCHEMA, (), self._parameters) else {}
        self._values = [f"c{index}" for index in range(len(columns))]
        for index, column in enumerate(columns):
            if column.name in units and column.type == "BIGINT":
                length = f"try((c{index} * {_MICROSECONDS[units[column.name]]})::BIGINT)"
                self._values[index] = f"to_microseconds({length}) AS c{index}"
                columns[index] = column._replace(type="INTERVAL")
        self.columns = columns

    def batches(self) -> Iterator[Rows]:
        query = (
            f"SELECT file_row_number - $start AS number, {', '.join(self._values)} "
            f"FROM {_FILE} AS file({self.aliases}) "
            "WHERE file_row_number >= $start AND file_row_number < $end"
        )
        for start in range(0, self._rows, _ROWS_PER_BATCH):
            end = min(start + _ROWS_PER_BATCH, self._rows)
            self.bytes_read = self.size * end // self._rows
            parameters = {**self._parameters, "start": start, "end": end}
            yield Rows(query, parameters, end - start, self.columns)


def _units_in(file: Path) -> dict[str, str]:
    """Parquet has no type for a duration. Arrow writes a number, and its unit in a note."""
    from arro3.core import DataType
    from arro3.io import read_parquet

    from .arrow import arrow_errors

    with arrow_errors(), file.open("rb") as opened:
        schema = read_parquet(opened).schema
    fields = zip(schema.names, schema.types, strict=True)
    return {name: str(kind.time_unit) for name, kind in fields if DataType.is_duration(kind)}
