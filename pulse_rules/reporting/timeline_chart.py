"""Draws violations over time, as bars that are stacked by test."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..packs.pulse.traces.clock import rfc3339
from ..results.illustration import Timeline
from .terminal import counted

_WIDTH, _HEIGHT, _LEFT, _TOP = 960, 150, 64, 10
_COLOURS = 6
_UNITS = {"day": 86_400 * 10**9, "hour": 3600 * 10**9, "minute": 60 * 10**9, "second": 10**9}


class Bar(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: int
    title: str


class Chart(NamedTuple):
    bars: Sequence[Bar]
    legend: Sequence[tuple[str, int, int]]
    """Each test, with its colour and its total."""
    most: int
    start: str
    end: str
    note: str
    left: int = _LEFT
    top: int = _TOP
    right: int = _LEFT + _WIDTH
    bottom: int = _TOP + _HEIGHT


def draw_timeline(timeline: Timeline) -> Chart | None:
    """None if no violation has a time."""
    start, span, counts, untimed = timeline
    totals = sum(map(Counter, counts), Counter[str]())
    if not totals:
        return None
    colours = {test: rank % _COLOURS for rank, test in enumerate(sorted(totals))}
    most, step, bars = max(sum(each.values()) for each in counts), _WIDTH / len(counts), []
    for index, by_test in enumerate(counts):
        y = float(_TOP + _HEIGHT)
        for test, count in sorted(by_test.items()):
            y -= (height := _HEIGHT * count / most)
            title = f"{counted(count, 'violation')} of {test}, from {rfc3339(start + index * span)}"
            box = (_LEFT + index * step + 1, y, step - 2, max(height, 1))
            x, top, width, height = (round(each, 1) for each in box)
            bars.append(Bar(x, top, width, height, colours[test], title))
    note = f"Each bar is {_duration(span)}."
    note += f" Not shown: {counted(untimed, 'violation')} with no time." * bool(untimed)
    legend = [(test, colour, totals[test]) for test, colour in colours.items()]
    return Chart(bars, legend, most, rfc3339(start), rfc3339(start + len(counts) * span), note)


def _duration(span: int) -> str:
    unit, size = next(((u, n) for u, n in _UNITS.items() if span >= n), ("millisecond", 10**6))
    return counted(span // size, unit)
