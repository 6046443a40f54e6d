"""Draws a loop's phases, with the run of each finding and an audit's traffic."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from ..results.automaton import Automaton
from ..results.findings import Finding
from ..results.illustration import Traffic
from .drawing import Arrow, Box, Drawing, label, room_for, weight_of
from .finding_text import run_of
from .layout import Edge
from .phrases import refinement_lines
from .terminal import counted

# Past these, a layered layout can take minutes, and nobody could read it.
_MOST_PHASES, _MOST_EDGES = 120, 200
_START = (10, 10)
_Pair: TypeAlias = tuple[str, str]


class PhaseGraph:
    def __init__(
        self, graph: Automaton, findings: Sequence[Finding], traffic: Sequence[Traffic]
    ) -> None:
        self._graph, self._traffic = graph, {(t.source, t.target): t for t in traffic}
        self._links = dict.fromkeys(graph.edges, "") | dict.fromkeys(graph.restarts, "restart")
        self._links |= {pair: "detour" for pair in self._traffic if pair not in self._links}
        # What the findings name is drawn first, if there is no room for everything.
        named = [phase for each in findings for phase in _phases_in(each) if phase in graph.phases]
        kept = set(list(dict.fromkeys([*named, *graph.phases]))[:_MOST_PHASES])
        self._phases = {p: i for i, p in enumerate(p for p in graph.phases if p in kept)}
        on_runs = {pair for each in findings for pair in pairwise(run_of(each))}
        among = [pair for pair in self._links if kept.issuperset(pair)]
        among.sort(key=lambda pair: len(among) > _MOST_EDGES and pair not in on_runs)
        self._pairs = {pair: index for index, pair in enumerate(among[:_MOST_EDGES])}

    def parts_of(self, finding: Finding) -> list[str]:
        phases = (f"p{self._phases[p]}" for p in _phases_in(finding) if p in self._phases)
        edges = (f"e{self._pairs[e]}" for e in pairwise(run_of(finding)) if e in self._pairs)
        return list(dict.fromkeys([*phases, *edges]))

    def draw(self, name: str) -> Drawing:
        boxes, arrows, places = list(self._boxes()), list(self._arrows()), self._phases
        edges = [
            Edge(places[p], places[q], room_for(a.lines, (8, 2)) if a.lines else None, is_aside)
            for (p, q), a in zip(self._pairs, arrows, strict=True)
            for is_aside in [bool(self._links[p, q])]
        ]
        for entry in (each for each in self._graph.entries if each in places):
            edges.append(Edge(len(boxes), places[entry]))
            arrows.append(Arrow((), f"a run may start at {entry}", ""))
            boxes.append(Box((), "start", "start", size=_START))
        return Drawing.of_graph(f"The phases of {name}", boxes, arrows, edges, "down", self._note())

    def _boxes(self) -> Iterator[Box]:
        finals, forks = set(self._graph.finals), set(self._graph.forks)
        repeats, details = set(self._graph.repeats), refinement_lines(self._graph)
        for phase, index in self._phases.items():
            roles = [self._graph.phases[phase], *["fork"] * (phase in forks)]
            roles += ["repeats"] * (phase in repeats) + ["final"] * (phase in finals)
            lines = [label(each) for each in (phase, ", ".join(roles), *details.get(phase, ()))]
            marks = "final" * (phase in finals)
            yield Box(lines, phase, marks, f"p{index}", size=room_for(lines, (22, 12)))

    def _arrows(self) -> Iterator[Arrow]:
        most = max((each.steps for each in self._traffic.values()), default=0)
        guards = self._graph.guards
        for pair, index in self._pairs.items():
            seen = self._traffic.get(pair, Traffic(*pair, is_illegal=False, steps=0))
            role = "illegal" if seen.is_illegal else self._links[pair]
            title = " → ".join(pair) + _EXPLAINED.get(role, "")
            guard = [label(guards[pair])] if pair in guards else []
            title += f" [{guards[pair]}]" if guard else ""
            if not most:
                yield Arrow(guard, title, role, f"e{index}")
                continue
            title += f": taken {counted(seen.steps, 'time')}"
            marks = role + " idle" * (not seen.steps)
            lines = [*guard, f"{seen.steps:,}"]
            yield Arrow(lines, title, marks, f"e{index}", weight_of(seen.steps, most))

    def _note(self) -> str:
        phases, edges = len(self._graph.phases), len(self._links)
        if (len(self._phases), len(self._pairs)) == (phases, edges):
            return ""
        return (
            f"This shows {len(self._phases):,} of {counted(phases, 'phase')}, "
            f"and {len(self._pairs):,} of {counted(edges, 'edge')}."
        )


_EXPLAINED = {
    "restart": " (a restart)",
    "detour": " (no edge: a retry, a new run, or a step that was not judged)",
    "illegal": " (an illegal step)",
}


def _phases_in(finding: Finding) -> list[str]:
    named = (finding.witness.get(key) for key in ("phase", "emitter", "taker"))
    return [*run_of(finding), *(each for each in named if isinstance(each, str))]
