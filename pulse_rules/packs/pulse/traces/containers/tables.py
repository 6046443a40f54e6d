"""What the containers that have columns share."""

from collections.abc import Collection, Iterator, Sequence

from .....datalog.store import Store
from .....reading.container import Column, Container, Record, Rows
from .....results.findings import Location


class Table(Container):
    """A record's line is its row, from 1."""

    columns: Sequence[Column]

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        return {number: Record(Location(self.path, f"/{number}", number + 1)) for number in numbers}

    @property
    def aliases(self) -> str:
        """The columns go by number, so that no name can clash with another or with ours."""
        return ", ".join(f"c{index}" for index in range(len(self.columns)))

    def _staged(self, store: Store, query: str, parameters: dict[str, object]) -> Iterator[Rows]:
        """The rows of a query. A table numbers them in order, while all cores are reading."""
        store.run("SET preserve_insertion_order = true")
        try:
            create = f"CREATE OR REPLACE TABLE staged({self.aliases}) AS {query}"
            [(count,)] = store.run(create, (), parameters)
        finally:
            store.run("SET preserve_insertion_order = false")
        self.bytes_read = self.size
        yield Rows("SELECT rowid AS number, * FROM staged", {}, count, self.columns)
        store.run("DROP TABLE staged")


def columns_of(store: Store, query: str, parameters: dict[str, object]) -> list[Column]:
    return [Column(name, kind) for name, kind, *_ in store.run(f"DESCRIBE {query}", (), parameters)]
