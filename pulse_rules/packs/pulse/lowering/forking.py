"""Runs a call in a forked process, which needs neither its arguments sent nor its imports."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from ....errors import UsageError

Result = TypeVar("Result")


@contextmanager
def forked(call: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Gives a function that waits for the result. The process does not outlive the block."""
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    with receiver:
        with sender:
            (process := context.Process(target=_work, args=(call, receiver, sender))).start()
        try:
            yield partial(_result, receiver)
        finally:
            process.kill()
            process.join()


def _work(call: Callable[[], object], receiver: Connection, sender: Connection) -> None:
    # A worker just dies when it is told to stop, and its parent alone reports it.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    receiver.close()
    try:
        outcome = call()
    except Exception as error:
        outcome = error
    with suppress(BrokenPipeError):
        sender.send(outcome)


def _result(receiver: Connection) -> Any:
    try:
        outcome = receiver.recv()
    except (EOFError, OSError):
        raise UsageError("a worker was stopped, perhaps for lack of memory; try --jobs 1") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome
