"""The mistakes that a Datalog program can make."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

ErrorKind = Literal[
    "syntax",
    "declaration",
    "unknown-name",
    "scope",
    "arity",
    "unsafe",
    "type",
    "unstratifiable",
    "limit",
    "evaluation",
]


class Position(NamedTuple):
    path: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}:{self.column}"


class DatalogError(Exception):
    """A fault in a program, at the place where its author can mend it."""

    def __init__(self, kind: ErrorKind, position: Position, message: str) -> None:
        super().__init__(f"{position}: {message}")
        self.kind = kind
        self.position = position
        self.message = message


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about a name that is not known."""
    from difflib import get_close_matches

    close = get_close_matches(name, sorted(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


def nearest_or_all(name: str, known: Collection[str]) -> str:
    """The same, where the choices are few enough to list if none is near."""
    return did_you_mean(name, known) or f"; there are {', '.join(known)}"


def unknown_name(what: str, name: str, known: Iterable[str], position: Position) -> DatalogError:
    message = f"unknown {what} `{name}`{did_you_mean(name, known)}"
    return DatalogError("unknown-name", position, message)
