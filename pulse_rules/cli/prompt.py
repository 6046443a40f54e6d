"""The prompt of `sql`. It reads a pipe in the same way, but prints no prompts."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from sqlite3 import complete_statement

import click

from ..commands.query.console import Console, Table
from ..errors import PulseRulesError, UsageError
from ..reading.documents import open_source
from ..reading.source import STANDARD_INPUT, as_text
from ..reporting.terminal import visible
from .output import complain, write

_HELP = "End a statement with `;`. `.tables` lists the tables, and `.quit` or Ctrl-D ends."


def converse(console: Console, show: Callable[[Table], None]) -> bool:
    """Returns False if a statement from a pipe failed. A person has seen the error and gone on."""
    is_person = sys.stdin is not None and sys.stdin.isatty()
    if is_person:
        # It gives `input` its line editing and history, where Python has it.
        with suppress(ImportError):
            import_module("readline")
        click.echo(_HELP, err=True)
    entries, is_sound = 0, True
    for entry in _entries(is_person):
        entries += 1
        try:
            if not _obey(entry, console, show):
                break
        except PulseRulesError as error:
            complain(error)
            is_sound = is_person
        except KeyboardInterrupt:
            if not is_person:
                raise
            click.echo("stopped", err=True)
    if not (entries or is_person):
        raise UsageError("there is no query, as an argument or on standard input")
    return is_sound


def _obey(entry: str, console: Console, show: Callable[[Table], None]) -> bool:
    match entry.rstrip("; "):
        case ".quit" | ".exit":
            return False
        case ".tables":
            write(map(visible, console.table_names()))
        case ".help":
            write([_HELP])
        case other if other.startswith("."):
            raise UsageError(f"`{other}` is not a command. {_HELP}")
        case _:
            for table in console.run(entry):
                show(table)
    return True


def _entries(is_person: bool) -> Iterator[str]:
    """Whole statements, and commands that start with a dot."""
    piped = iter(() if is_person else open_source(STANDARD_INPUT).text.split("\n"))
    text = ""
    while True:
        try:
            line = input("...> " if text else "sql> ") if is_person else next(piped)
        except (EOFError, StopIteration):
            break
        except KeyboardInterrupt:
            if not is_person:
                raise
            click.echo(err=True)
            text = ""
            continue
        text = f"{text}{line}\n".lstrip()
        if text.startswith(".") or complete_statement(as_text(text).replace("\0", " ")):
            yield text.strip()
            text = ""
    if text:
        yield text.strip()
