"""Runs the rules in other processes, where they hold up no call and can always be stopped."""

import os
import tempfile
import traceback
from collections import defaultdict
from contextlib import chdir
from functools import partial

import anyio
import anyio.to_process

from ..errors import PulseRulesError
from .database import storage_errors
from .replies import RefusalError, Reply, UnavailableError, refusal_of

# Each kind of job has its own places, so that no kind can crowd out another.
_JOBS_OF_A_KIND = 2


class Workers:
    def __init__(self) -> None:
        # Python would otherwise import from the working folder, which may be any project's.
        os.environ["PYTHONSAFEPATH"] = "1"
        self._places = defaultdict[object, anyio.CapacityLimiter](
            lambda: anyio.CapacityLimiter(_JOBS_OF_A_KIND)
        )
        self._under_way: set[anyio.CancelScope] = set()

    def stop(self) -> None:
        """Each job that is under way is killed, and its caller is told why."""
        for scope in self._under_way:
            scope.cancel()

    async def run(self, job: partial[Reply], if_ended: str = "") -> Reply:
        """A cancelled job is killed. Raises RefusalError, with `if_ended` if its process dies."""
        # The folder is ours to remove, since a process that is killed removes nothing.
        folder = tempfile.TemporaryDirectory(prefix="pulse-rules-", ignore_cleanup_errors=True)
        with folder as work, anyio.CancelScope() as scope:
            self._under_way.add(scope)
            try:
                return await anyio.to_process.run_sync(
                    _work, job, work, cancellable=True, limiter=self._places[job.func]
                )
            except anyio.BrokenWorkerProcess:
                cause = "the process doing this work was killed, perhaps for want of memory"
                raise UnavailableError(if_ended or cause) from None
            finally:
                self._under_way.discard(scope)
        raise UnavailableError("the server is stopping")


def _work(job: partial[Reply], folder: str) -> Reply:
    tempfile.tempdir = folder
    try:
        with chdir(folder), storage_errors():
            return job()
    except PulseRulesError as error:
        details = refusal_of(error)
        kind = UnavailableError if isinstance(error, UnavailableError) else RefusalError
        raise kind(details.pop("error"), **details) from None
    except Exception:
        # Neither a traceback nor every exception can be pickled.
        raise RuntimeError(traceback.format_exc()) from None
