"""A Brunch plugin file, lowered to the facts of facts/brunch/plugin.dl.

Brunch reads it line by line, not as Markdown, so a Markdown parser would find other tables.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, groupby, takewhile
from typing import NamedTuple

from ...reading.source import Origin
from ..files import PackFile
from ..sheet import FactSheet

_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_FLOOR = re.compile(rf"at least ({'|'.join(_COUNTS)}|[0-9]+)\s+`([^`]+)`")
_VERSION = re.compile(r"Version:\s*`([^`\n]+)`")
_AT_LEAST = re.compile(r"at least ([0-9]+)")
_QUOTED = re.compile(r"`([^`]+)`")
_LONGEST_COUNT = 18


class _Line(NamedTuple):
    number: int
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Plugin:
    def __init__(self, file: PackFile, text: str) -> None:
        self._file, self._text = file, text
        self._headings: list[_Line] = []
        self._sections: dict[str, list[_Line]] = {}
        lines: list[_Line] = []
        self._opening = lines
        for line in _outside_fences(text):
            if line.text.startswith("## "):
                self._headings.append(line)
                self._sections.setdefault(_title(line), lines := [])
            else:
                lines.append(line)

    def lower(self, facts: FactSheet, store: int) -> None:
        facts.add("plugin", store, at=self._file.at(0, 0))
        spans = ((lines[0].start, lines[-1].end) for lines in _paragraphs(self._opening))
        if version := next(filter(None, (_VERSION.search(self._text, *s) for s in spans)), None):
            facts.add("plugin_version", store, version[1], at=self._file.at(*version.span(1)))
        for place, line in enumerate(self._headings, 1):
            facts.add("heading", store, place, _title(line), at=self._at(line))
        for title, lines in self._sections.items():
            table = takewhile(_is_row, dropwhile(lambda line: not _is_row(line), lines))
            for place, row in enumerate(table):
                cells = list(_cells(row))
                facts.add(
                    "table_row", store, title, place, row.number, len(cells), at=self._at(row)
                )
                self._lower_cells(facts, store, cells)
        self._lower_floor(facts, store)

    def _lower_cells(self, facts: FactSheet, store: int, cells: Sequence[_Line]) -> None:
        for column, cell in enumerate(cells):
            key, place = (store, cell.number, column), self._at(cell)
            bare = whole[1] if (whole := re.fullmatch("`(.*)`", cell.text)) else cell.text
            facts.add("cell", *key, cell.text, bare, at=place)
            if least := _AT_LEAST.fullmatch(cell.text):
                facts.add("at_least", *key, _count(least[1]), at=place)
            for word in _QUOTED.findall(cell.text):
                facts.add("quoted", *key, word, at=place)

    def _lower_floor(self, facts: FactSheet, store: int) -> None:
        for lines in _paragraphs(self._sections.get("Must know", ())):
            if lines[0].text.lstrip().startswith("Static floor"):
                facts.add("floor_paragraph", store, at=self._at(lines[0]))
                entries = _FLOOR.finditer(self._text, lines[0].start, lines[-1].end)
                for place, entry in enumerate(entries):
                    row = (store, place, entry[2], _count(entry[1]))
                    facts.add("floor", *row, at=self._file.at(*entry.span()))
                return

    def _at(self, line: _Line) -> Origin:
        return self._file.at(line.start, line.end)


def _outside_fences(text: str) -> Iterator[_Line]:
    """A fenced line is blank, so that it still ends a table or a paragraph."""
    start, is_fenced = 0, False
    for number, line in enumerate(text.split("\n"), 1):
        is_fence = line.lstrip().startswith("```")
        is_fenced ^= is_fence
        yield _Line(number, start, "" if is_fenced or is_fence else line.rstrip())
        start += len(line) + 1


def _title(heading: _Line) -> str:
    return heading.text.removeprefix("## ").strip()


def _is_row(line: _Line) -> bool:
    """In Markdown, what is indented by four spaces is code."""
    return re.match(r" {0,3}\|", line.text) is not None


def _cells(row: _Line) -> Iterator[_Line]:
    for cell in re.finditer(r"\|([^|]*)", row.text.removesuffix("|")):
        indent = len(cell[1]) - len(cell[1].lstrip())
        yield _Line(row.number, row.start + cell.start(1) + indent, cell[1].strip())


def _paragraphs(lines: Iterable[_Line]) -> Iterator[list[_Line]]:
    runs = groupby(lines, key=lambda line: bool(line.text) and not _is_row(line))
    return (list(run) for is_prose, run in runs if is_prose)


def _count(text: str) -> int:
    """One too large to hold is as far out of reach as the largest that can be."""
    if text in _COUNTS:
        return _COUNTS.index(text) + 1
    digits = text.lstrip("0") or "0"
    return int(digits if len(digits) <= _LONGEST_COUNT else "9" * _LONGEST_COUNT)
