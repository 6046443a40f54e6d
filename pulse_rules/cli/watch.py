"""`check --watch`.

It polls, since the search that `check` makes is what decides which files count, and since
notifications do not cross the mounts of containers and network drives.
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NoReturn, TypeAlias

import click

from ..errors import PulseRulesError
from ..reading.discovery import Found, Search
from ..reading.file_kinds import Named
from .output import complain, is_discarded, on_terminal

_PAUSE_SECONDS = 0.2
_OTHER_SUFFIXES = (".dl", ".jsonl", ".ndjson", ".log", ".md", ".gz", ".zst", ".zstd")

_Stamp: TypeAlias = tuple[int, int, int] | None
_Run: TypeAlias = Callable[[Callable[[Iterable[str | None]], object]], object]


class _Inputs:
    """Each file as it was before the check read it, so that a save during one is not missed."""

    def __init__(self, output: str | None) -> None:
        self._output = output
        self._roots: dict[str, None] = {}
        self._stamps: dict[str, _Stamp] = {}

    def note(self, paths: Iterable[str | None]) -> None:
        new = {path: None for path in paths if path and path not in self._stamps}
        self._roots |= new
        self._stamps = dict(self._look(new)) | self._stamps

    def wait_for_a_change(self) -> None:
        """It returns once the files have settled, since an editor saves in several steps."""
        before = now = self._stamps
        while now == self._stamps or now != before:
            time.sleep(_PAUSE_SECONDS)
            before, now = now, dict(self._look(self._roots))

    def _look(self, roots: Iterable[str]) -> Iterator[tuple[str, _Stamp]]:
        ours = {_inode(self._output), _inode(sys.stdout.fileno())} - {None}
        for root in roots:
            for path in (
                each.path for each in Search(_matters).expand(root) if type(each) is Found
            ):
                stamp = None
                with suppress(OSError, ValueError):
                    status = os.stat(path)
                    if (status.st_dev, status.st_ino) in ours:
                        continue
                    stamp = status.st_ino, status.st_size, status.st_ctime_ns
                yield path, stamp


def keep_checking(run: _Run, output: str | None) -> NoReturn:
    """Until Ctrl-C, or until nobody reads the reports."""
    gc.enable()
    while True:
        inputs = _Inputs(output)
        inputs.note(["pulse-rules.toml", "pyproject.toml"])
        if on_terminal():
            click.clear()
        try:
            run(inputs.note)
        except (PulseRulesError, OSError) as error:
            complain(error)
        if is_discarded():
            raise click.exceptions.Exit
        click.echo("watching for changes; Ctrl-C ends it", err=True)
        inputs.wait_for_a_change()


def _matters(name: str) -> bool:
    return Named.DOCUMENTS.fits(name) or name.lower().endswith(_OTHER_SUFFIXES)


def _inode(file: str | int | None) -> tuple[int, int] | None:
    """A report that lands among the inputs must not set off another."""
    with suppress(OSError):
        if file is not None:
            return (status := os.stat(file)).st_dev, status.st_ino
    return None
