"""Places a graph with Graphviz. It is given sizes and no text, so fonts cannot move anything."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from math import hypot
from typing import Any, Literal, NamedTuple, TypeAlias

from pygraphviz import AGraph

Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[int, int]
Style: TypeAlias = Literal["down", "cloud"]
"""In layers, or by forces, which is all that stays quick for a large graph."""

_POINTS_PER_INCH = 72
_STANDARD_ERROR = 2
_MARGIN = 8
_HEAD_WIDTH = 4
_GRAPH = {
    "down": {"rankdir": "TB", "nodesep": 0.4, "ranksep": 0.35, "nslimit": 5, "mclimit": 0.5},
    "cloud": {"overlap": "true", "K": 0.5, "start": 1},
}
_ROOM_FOR_LABEL = '<<TABLE FIXEDSIZE="TRUE" WIDTH="{}" HEIGHT="{}"><TR><TD></TD></TR></TABLE>>'


class Edge(NamedTuple):
    source: int
    target: int
    label: Size | None = None
    is_aside: bool = False
    """It is no part of the flow, so it may bend, and it runs back if its target is listed first."""


class Route(NamedTuple):
    path: str
    head: str
    """An SVG path, and the points of its arrow's head."""
    label: Point


class Layout(NamedTuple):
    width: float
    height: float
    centres: Sequence[Point]
    routes: Sequence[Route]


# Most of a corpus shares a few shapes.
@lru_cache(maxsize=256)
def lay_out(nodes: tuple[Size, ...], edges: tuple[Edge, ...], style: Style) -> Layout:
    graph = AGraph(directed=True, strict=False, **_GRAPH[style])
    try:
        graph.node_attr.update(shape="box", fixedsize="true", label="")
        for index, (width, height) in enumerate(nodes):
            graph.add_node(index, width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
        for index, edge in enumerate(edges):
            _add_edge(graph, index, edge)
        with _unheard():
            graph.layout("sfdp" if style == "cloud" else "dot")
        return _read(graph, len(nodes), len(edges))
    finally:
        graph.close()


@contextmanager
def _unheard() -> Iterator[None]:
    """Graphviz writes straight to standard error, as that it lacks a feature which we turn off."""
    with ExitStack() as cleanup:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            cleanup.callback(os.close, saved := os.dup(_STANDARD_ERROR))
            cleanup.callback(os.dup2, saved, _STANDARD_ERROR)
            os.dup2(nowhere.fileno(), _STANDARD_ERROR)
        yield


def _add_edge(graph: Any, index: int, edge: Edge) -> None:
    ends, attributes = edge[:2], {"id": str(index), "arrowsize": "0.8"}
    if edge.label:
        attributes["label"] = _ROOM_FOR_LABEL.format(*edge.label)
    if edge.is_aside:
        attributes["weight"] = "0"
        if edge.target < edge.source:
            ends, attributes["dir"] = (edge.target, edge.source), "back"
    graph.add_edge(*ends, key=str(index), **attributes)


def _read(graph: Any, nodes: int, edges: int) -> Layout:
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return round(x - left + _MARGIN, 1), round(top - y + _MARGIN, 1)

    routes = [Route("", "", (0, 0))] * edges
    for edge in graph.edges_iter():
        # Graphviz may fail to route an edge, and leave it out.
        if words := (edge.attr["pos"] or "").replace("\\\n", "").split():
            tip, *curve = map(point, words)
            curve = curve[::-1] if words[0].startswith("s") else curve
            label = point(edge.attr["lp"]) if edge.attr.get("lp") else tip
            routes[int(edge.attr["id"])] = Route(_path(curve), arrow_head(curve[-1], tip), label)
    centres = [point(graph.get_node(index).attr["pos"]) for index in range(nodes)]
    return Layout(right - left + 2 * _MARGIN, top - bottom + 2 * _MARGIN, centres, routes)


def _path(curve: Sequence[Point]) -> str:
    return f"M{_spelt(curve[:1])}C{_spelt(curve[1:])}"


def arrow_head(base: Point, tip: Point) -> str:
    (x, y), (dx, dy) = base, (tip[0] - base[0], tip[1] - base[1])
    scale = _HEAD_WIDTH / (hypot(dx, dy) or 1)
    return _spelt([tip, (x - dy * scale, y + dx * scale), (x + dy * scale, y - dx * scale)])


def _spelt(points: Sequence[Point]) -> str:
    return " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)
