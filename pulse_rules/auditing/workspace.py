"""The database and the temporary folder of one audit. Nothing of either outlives it."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

import duckdb

from ..datalog.program import Program
from ..datalog.store import Store, connect
from ..errors import UsageError
from .options import memory_size

_SHORT_LOG = 1000


class Workspace:
    def __init__(
        self, program: Program, memory_limit: str | int | None, cleanup: ExitStack
    ) -> None:
        self.cleanup = cleanup
        self._numbers = count()
        self._folder: Path | OSError
        settings = {} if memory_limit is None else {"memory_limit": memory_size(memory_limit)}
        try:
            folder = tempfile.TemporaryDirectory(prefix="pulse-rules-")
            self._folder = Path(cleanup.enter_context(folder))
            settings["temp_directory"] = str(self._folder / "spill")
        except OSError as error:
            # Plain files that fit in memory need no folder.
            self._folder = error
        self.store = Store(program, cleanup.enter_context(connect(None, **settings)))
        self.store.always_optimise = True
        if memory_limit is not None:
            # DuckDB can spill one large statement to disk, but not share memory among eight.
            self.store.workers = 1

    def fit_to(self, events: int) -> None:
        """For a short log, optimising a rule or sharing it between threads costs more than it."""
        if events < _SHORT_LOG:
            self.store.always_optimise = False
            self.store.run("SET threads = 1")

    def scratch_file(self) -> Path:
        if isinstance(self._folder, OSError):
            raise self._folder
        return self._folder / f"input-{next(self._numbers)}"


@contextmanager
def open_workspace(program: Program, memory_limit: str | int | None) -> Iterator[Workspace]:
    try:
        with ExitStack() as cleanup:
            yield Workspace(program, memory_limit, cleanup)
    except duckdb.OutOfMemoryException as error:
        cause = str(error).partition("\n")[0]
        advice = "raise --memory-limit, or make room in the temporary folder"
        raise UsageError(f"the audit ran out of room; {advice} ({cause})") from None
    except duckdb.IOException as error:
        raise UsageError(f"the audit cannot use its temporary folder: {error}") from None
