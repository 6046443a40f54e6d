"""Standard output and exit statuses."""

import os
import sys
from collections.abc import Iterable
from enum import IntEnum

from ..reporting.terminal import Palette


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    OUR_FAULT = 3


def palette() -> Palette:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Palette(wanted and sys.stdout is not None and sys.stdout.isatty())


def write(lines: Iterable[str]) -> None:
    """Write UTF-8 whatever the locale, so that the same input gives the same bytes."""
    write_bytes("\n".join([*lines, ""]).encode())


def write_bytes(output: bytes) -> None:
    if sys.stdout is None:
        return
    unwritten = memoryview(output)
    try:
        while unwritten:
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again on exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader that has seen enough, such as `head`, changes no verdict.
        if not isinstance(error, BrokenPipeError):
            raise
