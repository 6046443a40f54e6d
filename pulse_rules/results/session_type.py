"""Prints the runs of a phase graph as a regular expression."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

Shape: TypeAlias = tuple[tuple[str, int, int], ...]
"""One loop's rows of the relation `automaton`, sorted: a graph without its names."""

_MAX_TEXT = 500_000
_MAX_REROUTINGS = 200_000


@lru_cache(maxsize=4096)
def expression_template(shape: Shape) -> str | None:
    """The expression, with `{0}` for the first phase and so on, since many loops share a shape.

    It is empty if there is no run, and None if it would be too large.
    """
    try:
        return _Elimination(shape).run()
    except _TooLargeError:
        return None


class _TooLargeError(Exception):
    pass


class _Regex(NamedTuple):
    """Alternatives, each a printed sequence, and whether the empty run is one too.

    Kept as text, because a tree for a loop of 2,000 phases would be too deep to walk.
    """

    choices: tuple[str, ...]
    optional: bool = False

    def factor(self) -> str:
        """The expression, fit to stand in a sequence."""
        text = " | ".join(self.choices)
        if not self.optional:
            return text if len(self.choices) == 1 else f"({text})"
        if " " in text:
            return f"({text})?"
        if text.endswith("+"):
            return f"{text[:-1]}*"
        return f"{text}?" if text else ""


_EMPTY_RUN = _Regex((), optional=True)
_START, _END = -1, -2


def _sequence(*factors: str) -> str:
    return " · ".join(filter(None, factors))


class _Elimination:
    """State elimination. An edge is labelled with the phases that lie between its two ends.

    Removing first the phase that the fewest paths pass keeps a series of branches linear in size.
    """

    def __init__(self, shape: Shape) -> None:
        links = [(i, j) for part, i, j in shape if part == "edge"]
        links += [(_START, i) for part, i, _ in shape if part == "entry"]
        links += [(i, _END) for part, i, _ in shape if part == "final"]
        self._out: dict[int, dict[int, _Regex]] = defaultdict(dict)
        self._in: dict[int, set[int]] = defaultdict(set)
        for source, target in links:
            self._out[source][target] = _EMPTY_RUN
            self._in[target].add(source)
        self._reroutings = 0
        self._text_held = 0

    def run(self) -> str:
        remaining = (self._out.keys() | self._in.keys()) - {_START, _END}
        queue = sorted((self._weight(node), node) for node in remaining)
        while queue:
            weight, node = heapq.heappop(queue)
            if node in remaining and weight == self._weight(node):
                remaining.remove(node)
                for neighbour in self._remove(node) & remaining:
                    heapq.heappush(queue, (self._weight(neighbour), neighbour))
        runs = self._out[_START].get(_END)
        return " | ".join(runs.choices) if runs else ""

    def _weight(self, node: int) -> int:
        """How many paths pass through the phase. Each will get a copy of it."""
        looped = node in self._in[node]
        return (len(self._in[node]) - looped) * (len(self._out[node]) - looped)

    def _remove(self, node: int) -> set[int]:
        """Reroute every path through a phase around it. Returns its neighbours."""
        onward = self._out.pop(node)
        sources = self._in.pop(node) - {node}
        visit = self._visit(f"{{{node}}}", onward.pop(node, None))
        afters = {target: label.factor() for target, label in onward.items()}
        self._text_held -= _length(onward.values())
        for target in onward:
            self._in[target].remove(node)
        for source in sources:
            label = self._out[source].pop(node)
            self._text_held -= _length([label])
            before = label.factor()
            for target, after in afters.items():
                self._add(source, target, _sequence(before, visit, after))
        return sources | onward.keys()

    def _add(self, source: int, target: int, path: str) -> None:
        self._reroutings += 1
        self._text_held += len(path)
        if self._reroutings > _MAX_REROUTINGS or self._text_held > _MAX_TEXT:
            raise _TooLargeError
        choices, optional = self._out[source].get(target, _Regex(()))
        self._out[source][target] = _Regex((*choices, path), optional)
        self._in[target].add(source)

    @staticmethod
    def _visit(name: str, cycle: _Regex | None) -> str:
        if cycle is None:
            return name
        if not cycle.choices:
            return f"{name}+"
        return _sequence(name, f"({_sequence(cycle.factor(), name)})*")


def _length(labels: Iterable[_Regex]) -> int:
    return sum(len(choice) for label in labels for choice in label.choices)
