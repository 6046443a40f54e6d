"""Standard output and exit statuses."""

import os
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum

import click

from ..errors import InputError, SqlError
from ..reporting.terminal import Palette, visible
from ..results.findings import Finding

_MOST_UNREAD_SHOWN = 10
_SHOWN_WITH_SOURCE = ("invalid-rule", "invalid-config", "invalid-baseline")

_has_no_reader = False


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    OUR_FAULT = 3


def palette() -> Palette:
    wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return Palette(wanted and on_terminal())


def on_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def show(findings: Iterable[Finding]) -> None:
    """On standard error, for a command whose output is not a report."""
    for finding in findings:
        from ..reporting.finding_text import finding_lines

        click.echo("\n".join([*finding_lines(finding, palette()), ""]), err=True)


def show_unread(errors: Sequence[InputError]) -> None:
    if errors:
        from ..analysis.findings import input_findings

        show(input_findings(errors, _MOST_UNREAD_SHOWN))


def complain(error: Exception) -> None:
    if isinstance(error, InputError) and error.rule in _SHOWN_WITH_SOURCE:
        show_unread([error])
        return
    lines = str(error).split("\n") if isinstance(error, SqlError) else [str(error)]
    if isinstance(error, OSError) and error.strerror:
        lines = [": ".join(map(str, filter(None, [error.filename, error.strerror])))]
    advice = f"; {error.help}" if isinstance(error, InputError) and error.help else ""
    click.echo("error: " + "\n".join(map(visible, lines)) + visible(advice), err=True)


def write(lines: Iterable[str]) -> None:
    """Write UTF-8 whatever the locale, so that the same input gives the same bytes."""
    write_bytes("\n".join([*lines, ""]).encode())


def is_discarded() -> bool:
    """Whether the reader of standard output has gone."""
    return _has_no_reader


def write_bytes(output: bytes) -> None:
    global _has_no_reader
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
            raise OSError(error.errno, error.strerror, "standard output") from None
        _has_no_reader = True
