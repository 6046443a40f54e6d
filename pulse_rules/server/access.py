"""The event loop's way to the database. SQLite's own wait for a lock would hold up every call."""

import sqlite3
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import anyio

from .database import PATIENCE_SECONDS, Database, is_busy, pauses
from .replies import UnavailableError

_Result = TypeVar("_Result")


class Access:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._turn_to_write = anyio.Lock(fast_acquire=True)

    async def read(
        self, ask: Callable[..., _Result], /, *given: object, **named: object
    ) -> _Result:
        return await _patiently(partial(ask, self._database, *given, **named), time.monotonic())

    async def write(self, change: Callable[..., _Result], /, *given: object) -> _Result:
        """In the order of asking, even while another process has the lock."""
        since = time.monotonic()
        async with self._turn_to_write:
            return await _patiently(partial(change, self._database, *given), since)


async def _patiently(attempt: Callable[[], _Result], since: float) -> _Result:
    for pause in pauses(since):
        try:
            return attempt()
        except sqlite3.Error as error:
            if not is_busy(error):
                raise
        await anyio.sleep(pause)
    raise UnavailableError(f"another process kept the database locked for {PATIENCE_SECONDS} s")
