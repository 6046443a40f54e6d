"""Arrow files, and the tables of a Python program: pandas, polars, Arrow and DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .....datalog.store import Store
from .....reading.container import DamagedError, Rows
from .....reading.file_kinds import ARROW_MAGIC
from .tables import Table, columns_of


class DataFrame(Table):
    def __init__(self, name: str, frame: Any, store: Store) -> None:
        super().__init__(name)
        self._store, self._frame = store, _scannable(frame)
        with store.lent("frame", self._frame):
            self.columns = columns_of(store, "FROM frame", {})

    def batches(self) -> Iterator[Rows]:
        with self._store.lent("frame", self._frame):
            yield from self._staged(self._store, "FROM frame", {})

    def save(self, file: Path) -> None:
        """As Parquet, with its rows in order."""
        self._store.run("SET preserve_insertion_order = true")
        with self._store.lent("frame", self._frame):
            self._store.run("COPY frame TO $1 (FORMAT parquet)", (), [str(file)])


def arrow_file(name: str, file: Path, store: Store) -> DataFrame:
    """In the format for files, which Feather is too, or in that for streams."""
    from arro3.io import read_ipc, read_ipc_stream

    with arrow_errors(), file.open("rb") as opened:
        read = read_ipc if opened.peek().startswith(ARROW_MAGIC) else read_ipc_stream
        table = read(opened).read_all()
    return DataFrame(name, table, store)


@contextmanager
def arrow_errors() -> Iterator[None]:
    """arro3 raises a bare Exception for damage that it finds, and panics at some that it misses."""
    try:
        yield
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:
        raise DamagedError(error) from None


def _scannable(frame: Any) -> Any:
    """DuckDB reads pandas itself, and anything else as Arrow, with no need of pyarrow."""
    if type(frame).__module__.partition(".")[0] == "pandas" or hasattr(frame, "iloc"):
        named = [name for name in frame.index.names if name and name not in frame.columns]
        return frame.reset_index(named) if named else frame
    from arro3.core import Table as ArrowTable

    return ArrowTable.from_arrow(frame if hasattr(frame, "__arrow_c_stream__") else frame.collect())
