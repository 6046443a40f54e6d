"""Keeps users' text inert and aligned on a terminal."""

from typing import NamedTuple

import click


def visible(text: str) -> str:
    """Control and direction characters are shown as escapes, never obeyed."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def visible_source(text: str) -> str:
    return visible(text.replace("\t", "    "))


def width(text: str) -> int:
    """How many cells printable text takes."""
    if text.isascii():
        return len(text)
    import wcwidth  # Its tables are slow to load, and most output is ASCII.

    return wcwidth.width(text)


def padded(text: str, cells: int) -> str:
    """`str.ljust`, but by cells."""
    return text + " " * (cells - width(text))


class Palette(NamedTuple):
    enabled: bool

    def __call__(self, text: str, colour: str | None = None, *, bold: bool = False) -> str:
        return click.style(text, fg=colour, bold=bold) if self.enabled and text else text


def counted(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def verdict_word(ok: bool, paint: Palette) -> str:
    return paint("ok", "green", bold=True) if ok else paint("not ok", "red", bold=True)
