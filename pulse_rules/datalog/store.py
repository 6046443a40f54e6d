"""Relations held as DuckDB tables."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import duckdb
import orjson

from . import sql
from .program import Program
from .syntax import Relation, Row

# Below this many rows, optimising a query takes longer than running it as written.
_WORTH_OPTIMISING = 1000
_ROWS_PER_LOAD = 500_000


def connect() -> duckdb.DuckDBPyConnection:
    """An in-memory database that downloads nothing and writes no file."""
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": False,
            "python_enable_replacements": False,
            "temp_directory": "",
        }
    )


class Store:
    """Makes and reads tables, and knows the size of each."""

    def __init__(self, program: Program, connection: duckdb.DuckDBPyConnection) -> None:
        self.program = program
        self.connection = connection
        self.sizes: dict[str, int] = {}
        self._optimising = True

    def columns(self, relation: Relation) -> dict[str, str]:
        return sql.column_types(relation, self.program.bases)

    def run(
        self, statement: str, reads: Iterable[str] = (), parameters: Sequence[str] = ()
    ) -> list[tuple[Any, ...]]:
        """Run a statement that reads the given tables."""
        optimise = sum(self.sizes.get(table, 0) for table in reads) >= _WORTH_OPTIMISING
        try:
            if optimise != self._optimising:
                self.connection.execute(f"PRAGMA {'enable' if optimise else 'disable'}_optimizer")
                self._optimising = optimise
            return self.connection.execute(statement, parameters).fetchall()
        except RuntimeError as error:
            # This is how DuckDB reports Ctrl-C during a query.
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise

    def create(
        self, table: str, query: str, reads: Iterable[str] = (), parameters: Sequence[str] = ()
    ) -> int:
        statement = f"CREATE OR REPLACE TEMP TABLE {sql.quote(table)} AS {query}"
        [(size,)] = self.run(statement, reads, parameters)
        self.sizes[table] = size
        return self.sizes[table]

    def append(self, table: str, query: str, parameters: Sequence[str] = ()) -> None:
        [(added,)] = self.run(f"INSERT INTO {sql.quote(table)} {query}", (), parameters)
        self.sizes[table] += added

    def load(self, relation: Relation, rows: Sequence[Sequence[object]]) -> None:
        """Make a table of rows. Values past the relation's last column are ignored."""
        if not rows:
            self.create(relation.name, self.no_rows(relation))
            return
        columns = self.columns(relation)
        query = "SELECT " + ", ".join(
            f"unnest(${index}::JSON::{sql_type}[]) AS {name}"
            for index, (name, sql_type) in enumerate(columns.items(), 1)
        )
        for start in range(0, len(rows), _ROWS_PER_LOAD):
            chunk = rows[start : start + _ROWS_PER_LOAD] if relation.columns else [[True]]
            # One JSON array a column is the fastest way in that needs no file and no Arrow.
            arrays = islice(zip(*chunk, strict=False), len(columns))
            parameters = [orjson.dumps(array).decode() for array in arrays]
            if start == 0:
                self.create(relation.name, query, (), parameters)
            else:
                self.append(relation.name, query, parameters)

    def no_rows(self, relation: Relation) -> str:
        outputs = (f"NULL::{kind} AS {name}" for name, kind in self.columns(relation).items())
        return f"SELECT {', '.join(outputs)} LIMIT 0"

    def fetch(self, query: str, reads: Iterable[str]) -> list[Row]:
        """A query's rows, with lists made hashable."""
        rows = self.run(query, reads)
        if rows and list in map(type, rows[0]):
            return [tuple(tuple(v) if isinstance(v, list) else v for v in row) for row in rows]
        return rows
