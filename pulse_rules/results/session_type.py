"""Prints the runs of a phase graph as an expression: a regular one, with `∥` for a fork."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import lru_cache
from typing import TypeAlias

from .expressions import EMPTY, Factors, any_of, optional, side_by_side, spelt

Shape: TypeAlias = tuple[tuple[str, int, int], ...]
"""One loop's rows of the relation `automaton`, sorted: a graph without its names."""

_Edges: TypeAlias = Mapping[int, Mapping[int, Factors]]
"""Each edge is labelled with what lies between its two ends."""

_MAX_TEXT = 500_000
_MAX_WORK = 400_000
_START, _END = -1, -2
_EXIT = "⊣"
"""Follows a phase at which a branch ends, and so does not come to the join."""


@lru_cache(maxsize=4096)
def expression_template(shape: Shape) -> str | None:
    """The expression, with `{0}` for the first phase and so on, since many loops share a shape.

    It is empty if there is no run, and None if it would be too large.
    """
    try:
        return _Graph(shape).expression()
    except _TooLargeError:
        return None


class _TooLargeError(Exception):
    pass


class _Graph:
    def __init__(self, shape: Shape) -> None:
        parts: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for part, first, second in shape:
            parts[part].append((first, second))
        links = [*parts["edge"], *((_START, i) for i, _ in parts["entry"])]
        self._edges: dict[int, dict[int, Factors]] = defaultdict(dict)
        for source, target in (*links, *((i, _END) for i, _ in parts["final"])):
            self._edges[source][target] = EMPTY
        self._forks, self._repeats = ({i for i, _ in parts[name]} for name in ("fork", "repeats"))
        self._guarded = set(parts["guarded"])
        self._work = 0
        self._places = {node: place for place, node in enumerate(self._in_order())}

    def expression(self) -> str:
        for fork in sorted(self._forks & self._places.keys(), key=self._places.__getitem__)[::-1]:
            self._collapse(fork)
        runs = self._runs(self._reached(self._edges[_START], set()), self._edges[_START], _END)
        return "" if runs is None else spelt(runs)

    def _in_order(self) -> list[int]:
        """Each phase before those that it leads to, except round a cycle."""
        done, seen, path = [], {_START}, [(_START, iter(self._edges[_START]))]
        while path:
            _, onward = path[-1]
            if (target := next((each for each in onward if each not in seen), None)) is None:
                done.append(path.pop()[0])
            else:
                seen.add(target)
                path.append((target, iter(sorted(self._edges[target], reverse=True))))
        return [node for node in reversed(done) if node >= 0]

    def _collapse(self, fork: int) -> None:
        """Makes its branches the label of one edge, to the phase at which the last of them meet."""
        branches = {b: label for b, label in self._edges[fork].items() if b != _END}
        threads = [_Thread(head, EMPTY, (fork, head) in self._guarded) for head in branches]
        while len(threads) > 1:
            join, meeting = self._first_meeting(fork, threads)
            parts = (self._up_to(join, thread, fork) for thread in meeting)
            merged = _Thread(join, side_by_side(parts), is_optional=False)
            threads = [merged if t is meeting[0] else t for t in threads if t not in meeting[1:]]
        for head in branches:
            del self._edges[fork][head]
        for thread in threads:
            may_end = self._edges[fork].get(thread.head)
            self._edges[fork][thread.head] = (
                thread.done if may_end is None else optional(thread.done)
            )

    def _first_meeting(
        self, fork: int, threads: Sequence["_Thread"]
    ) -> tuple[int, list["_Thread"]]:
        """The first phase that several lead to, and those; or else the end, and all of them."""
        reached: dict[int, list[_Thread]] = defaultdict(list)
        for thread in (each for each in threads if each.head != _END):
            reached[thread.head].append(thread)
        waiting = sorted((self._places[node], node) for node in reached)
        while waiting:
            place, node = heapq.heappop(waiting)
            self._spend(1)
            if len(meeting := [t for t in threads if t in reached[node]]) > 1:
                return node, meeting
            for target in self._edges[node]:
                if target != _END and self._places[target] > place:
                    if target not in reached:
                        heapq.heappush(waiting, (self._places[target], target))
                    reached[target] += reached[node]
        return _END, list(threads)

    def _up_to(self, join: int, thread: "_Thread", fork: int) -> Factors:
        rest: Factors | None = EMPTY
        if thread.head != join:
            inside = self._reached([thread.head], {join, fork})
            rest = self._runs(inside, {thread.head: EMPTY}, join)
        whole = (*thread.done, *(rest or EMPTY))
        return optional(whole) if thread.is_optional else whole

    def _reached(self, heads: Iterable[int], stops: Set[int]) -> set[int]:
        waiting = [node for node in heads if node >= 0 and node not in stops]
        reached = set(waiting)
        for node in waiting:
            new = [t for t in self._edges[node] if t >= 0 and t not in stops and t not in reached]
            reached.update(new)
            waiting += new
        self._spend(len(reached))
        return reached

    def _runs(self, nodes: Set[int], heads: Mapping[int, Factors], stop: int) -> Factors | None:
        """The paths through these nodes from the heads to `stop`, by state elimination.

        Removing first the phase that the fewest paths pass keeps a row of choices linear in size.
        """
        paths = _Paths()
        for head, label in heads.items():
            paths.add(_START, head, label)
        for node in sorted(nodes):
            for target, label in self._edges[node].items():
                if target == stop or target in nodes:
                    paths.add(node, _END if target == stop else target, label)
                elif target == _END:
                    paths.add(node, _END, (*label, _EXIT))
        remaining, queue = set(nodes), sorted((paths.weight(node), node) for node in nodes)
        while queue:
            weight, node = heapq.heappop(queue)
            if node in remaining and weight == paths.weight(node):
                remaining.remove(node)
                self._spend(weight)
                name = f"{{{node}}}" + "+" * (node in self._repeats)
                for neighbour in paths.remove(node, name) & remaining:
                    heapq.heappush(queue, (paths.weight(neighbour), neighbour))
        return paths.between(_START, _END)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MAX_WORK:
            raise _TooLargeError


class _Thread:
    """One or more branches of a fork, which have done this much on coming to `head`."""

    def __init__(self, head: int, done: Factors, is_optional: bool) -> None:
        self.head, self.done, self.is_optional = head, done, is_optional


class _Paths:
    """A graph in which each edge has the alternatives that lie between its two ends."""

    def __init__(self) -> None:
        self._out: dict[int, dict[int, list[Factors]]] = defaultdict(dict)
        self._in: dict[int, set[int]] = defaultdict(set)
        self._text_held = 0

    def add(self, source: int, target: int, path: Factors) -> None:
        self._text_held += _length([path])
        if self._text_held > _MAX_TEXT:
            raise _TooLargeError
        self._out[source].setdefault(target, []).append(path)
        self._in[target].add(source)

    def between(self, source: int, target: int) -> Factors | None:
        choices = self._out[source].get(target)
        return None if choices is None else any_of(choices)

    def weight(self, node: int) -> int:
        """How many paths pass through the phase. Each will get a copy of it."""
        looped = node in self._in[node]
        return (len(self._in[node]) - looped) * (len(self._out[node]) - looped)

    def remove(self, node: int, name: str) -> set[int]:
        """Reroute every path through a phase around it. Returns its neighbours."""
        cycle = self._take(node, node) if node in self._in[node] else None
        afters = {target: self._take(node, target) for target in list(self._out[node])}
        befores = {source: self._take(source, node) for source in sorted(self._in[node])}
        visit = tuple(_visit(name, cycle))
        for source, before in befores.items():
            for target, after in afters.items():
                self.add(source, target, (*before, *visit, *after))
        return befores.keys() | afters.keys()

    def _take(self, source: int, target: int) -> Factors:
        self._in[target].remove(source)
        self._text_held -= _length(choices := self._out[source].pop(target))
        return any_of(choices)


def _visit(name: str, cycle: Factors | None) -> Iterator[str]:
    if cycle == EMPTY:
        yield name.removesuffix("+") + "+"
        return
    yield name
    if cycle is not None:
        yield f"({' · '.join([*cycle, name])})*"


def _length(choices: Iterable[Factors]) -> int:
    return sum(sum(map(len, choice)) + 3 * len(choice) for choice in choices)
