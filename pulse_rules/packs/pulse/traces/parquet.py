"""Parquet, with a column for each field. A record's line is its row, from 1."""

import glob
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from ....datalog.sql import literal
from ....datalog.store import Store
from ....reading.container import Container, Record, Selection
from ....results.findings import Location

_ROWS_PER_BATCH = 1_000_000
_FILE = "read_parquet($path, hive_partitioning = false)"
_STRUCTURED = ("calls", "consumed", "emitted", "data")
_PARTITION = re.compile(r"(trace_id|loop_id|version|phase_id|status|workspace_id)=(.*)")
_NO_PARTITION = ("__HIVE_DEFAULT_PARTITION__", "NULL")
_PANDAS_NOTES = "SELECT value FROM parquet_kv_metadata($path) WHERE key = 'pandas'::BLOB"
_TIMEDELTA = re.compile(rb'"field_name": "duration_ms",[^{}]*"timedelta64\[(s|ms|us|ns)\]"')
_PER_SECOND = {b"s": 1, b"ms": 10**3, b"us": 10**6, b"ns": 10**9}


class Parquet(Container):
    """Raises duckdb.Error if the file is damaged."""

    def __init__(self, name: str, file: Path, store: Store) -> None:
        super().__init__(name)
        self.size = file.stat().st_size
        self._parameters = {"path": glob.escape(str(file.absolute()))}
        [(self._rows,)] = store.run(f"SELECT count(*) FROM {_FILE}", (), self._parameters)

        # The columns go by number, so that none can hide the reader's own `file_row_number`.
        described = store.run(f"DESCRIBE FROM {_FILE}", (), self._parameters)
        self._aliases = [f"c{index}" for index in range(len(described))]
        self.fields = {field: literal(value) for field, value in _partitions(name)}
        """The SQL that gives each field."""
        for alias, (field, kind, *_) in zip(self._aliases, described, strict=True):
            self.fields[field] = _as_json(alias, field, kind)
            if field == "duration_ms":
                # Parquet has no type for a duration, and only pandas's notes tell its unit.
                for (notes,) in store.run(_PANDAS_NOTES, (), self._parameters):
                    if unit := _TIMEDELTA.search(notes):
                        self.fields[field] = f"{alias} * 1000.0::DOUBLE / {_PER_SECOND[unit[1]]}"

    def batches(self) -> Iterator[Selection]:
        fields = ", ".join(f"{literal(field)}, {value}" for field, value in self.fields.items())
        # A column or a struct has a field for every row, so here null can only mean "left out".
        query = (
            "SELECT file_row_number - $start AS number, "
            f"json_strip_nulls(json_object({fields}))::VARCHAR AS line "
            f"FROM {_FILE} AS file({', '.join(self._aliases)}) "
            "WHERE file_row_number >= $start AND file_row_number < $end"
        )
        for start in range(0, self._rows, _ROWS_PER_BATCH):
            end = min(start + _ROWS_PER_BATCH, self._rows)
            self.bytes_read = self.size * end // self._rows
            yield Selection(query, {**self._parameters, "start": start, "end": end}, end - start)

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        return {number: Record(Location(self.path, f"/{number}", number + 1)) for number in numbers}


def _partitions(path: str) -> Iterator[tuple[str, str]]:
    """A partitioned table keeps a column in its folders' names, as in `loop_id=acme.triage`."""
    for folder in Path(path).absolute().parent.parts:
        if (found := _PARTITION.fullmatch(folder)) and found[2] not in _NO_PARTITION:
            yield found[1], unquote(found[2].encode(errors="replace"))


def _as_json(column: str, field: str, kind: str) -> str:
    if kind.endswith("]"):
        return column
    if kind.startswith("TIMESTAMP"):
        # A Parquet timestamp counts from the epoch, with or without a zone.
        return f"coalesce(ns_as_json(try(epoch_ns({column}))), to_json({column}::VARCHAR))"
    if field in _STRUCTURED and kind == "VARCHAR":
        return f"CASE WHEN json_valid({column}) THEN json({column}) ELSE to_json({column}) END"
    if kind in ("DOUBLE", "FLOAT"):
        # Data frames turn a column of whole numbers into floats, and its gaps into NaN.
        largest_exact = 2 ** (53 if kind == "DOUBLE" else 24)
        return (
            f"CASE WHEN {column} = floor({column}) AND abs({column}) < {largest_exact} "
            f"THEN to_json({column}::BIGINT) WHEN NOT isnan({column}) THEN to_json({column}) END"
        )
    return f"{column}::VARCHAR::JSON" if kind.startswith("DECIMAL") else column
