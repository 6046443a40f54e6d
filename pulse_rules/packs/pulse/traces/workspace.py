"""The database of one audit. Nothing of it outlives the audit."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import duckdb

from ....datalog.program import Program
from ....datalog.store import Store, connect
from ....errors import UsageError
from ....reading.scratch import Scratch
from .clock import memory_size
from .lower import prepare

_SHORT_LOG = 1000


class Workspace:
    def __init__(self, program: Program, memory_limit: str | int | None, scratch: Scratch) -> None:
        settings = {} if memory_limit is None else {"memory_limit": memory_size(memory_limit)}
        # Plain files that fit in memory need no folder.
        with suppress(OSError):
            settings["temp_directory"] = str(scratch.folder / "spill")
        self.store = Store(program, connect(None, **settings))
        prepare(self.store)
        self.store.always_optimise = True
        if memory_limit is not None:
            # DuckDB can spill one large statement to disk, but not share memory among eight.
            self.store.workers = 1

    def fit_to(self, events: int) -> None:
        """For a short log, optimising a rule or sharing it between threads costs more than it."""
        if events < _SHORT_LOG:
            self.store.always_optimise = False
            self.store.run("SET threads = 1")


@contextmanager
def open_workspace(
    program: Program, memory_limit: str | int | None, scratch: Scratch
) -> Iterator[Workspace]:
    try:
        with closing((workspace := Workspace(program, memory_limit, scratch)).store.connection):
            yield workspace
    except duckdb.OutOfMemoryException as error:
        cause = str(error).partition("\n")[0]
        advice = "raise --memory-limit, or make room in the temporary folder"
        raise UsageError(f"the audit ran out of room; {advice} ({cause})") from None
    except duckdb.IOException as error:
        raise UsageError(f"the audit cannot use its temporary folder: {error}") from None
