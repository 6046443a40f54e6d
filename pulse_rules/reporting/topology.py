"""Draws the arrows between loops."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..results.illustration import Link
from .drawing import Arrow, Box, Drawing, label, room_for, weight_of
from .layout import Edge, Style
from .terminal import counted

# Past these, a layered layout is slow and too wide, so each loop becomes a dot.
_MOST_NAMED_LOOPS, _MOST_NAMED_ARROWS = 40, 80
_MOST_TOKENS_SHOWN = 4
_DOT = (12, 12)


class Node(NamedTuple):
    """A loop that the report has a section for."""

    status: str
    anchor: str


def draw_topology(links: Iterable[Link], loops: Mapping[str, Node]) -> Drawing | None:
    """None if none of these loops has an arrow."""
    bundles = defaultdict(list)
    for link in links:
        if link.source in loops or link.target in loops:
            bundles[link.source, link.target, bool(link.token)].append(link)
    places = {name: i for i, name in enumerate(sorted({n for key in bundles for n in key[:2]}))}
    if not places:
        return None
    is_named = len(places) <= _MOST_NAMED_LOOPS and len(bundles) <= _MOST_NAMED_ARROWS
    most = max(sum(link.emitted for link in bundle) for bundle in bundles.values())
    boxes = [_box(name, loops.get(name), is_named) for name in places]
    arrows = [_arrow(bundle, most, is_named) for bundle in bundles.values()]
    edges = tuple(
        Edge(places[source], places[target], room_for(arrow.lines, (8, 2)) if is_named else None)
        for (source, target, _), arrow in zip(bundles, arrows, strict=True)
    )
    alone = len(loops.keys() - places.keys())
    notes = ["Each dot is a loop: point at it for its name."] * (not is_named)
    notes += [f"Not shown: {counted(alone, 'loop')} with no arrow."] * bool(alone)
    style: Style = "down" if is_named else "cloud"
    return Drawing.of_graph(
        "The arrows between the loops", boxes, arrows, edges, style, " ".join(notes)
    )


def _box(name: str, node: Node | None, is_named: bool) -> Box:
    status, anchor = node or Node("absent", "")
    title = name if node else f"{name} (not in this report)"
    if not is_named:
        return Box((), title, f"dot {status}", link=anchor, size=_DOT)
    return Box([label(name)], title, status, link=anchor, size=room_for([label(name)], (24, 18)))


def _arrow(bundle: Sequence[Link], most: int, is_named: bool) -> Arrow:
    carried = [
        (f"{label(link.token)} ×{link.emitted:,}" if most else label(link.token))
        if link.token
        else "nests"
        for link in bundle
    ]
    title = f"{bundle[0].source} → {bundle[0].target}: {', '.join(carried)}"
    if len(carried) > _MOST_TOKENS_SHOWN:
        carried[_MOST_TOKENS_SHOWN - 1 :] = [f"and {len(carried) - _MOST_TOKENS_SHOWN + 1} more"]
    weight = weight_of(sum(link.emitted for link in bundle), most)
    return Arrow(carried * is_named, title, "" if bundle[0].token else "nests", weight=weight)
