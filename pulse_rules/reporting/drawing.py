"""A picture, as the shapes that templates/drawing.html turns into SVG."""

from collections.abc import Sequence
from typing import NamedTuple

from .layout import Edge, Point, Route, Size, Style, lay_out
from .terminal import visible, width

LINE_HEIGHT = 14
# Of the page's monospace font at 12 pixels, with a little to spare.
_CELL_WIDTH = 7.3
_LONGEST_LABEL = 36


class Box(NamedTuple):
    lines: Sequence[str]
    title: str
    marks: str
    """Its CSS classes."""
    part: str = ""
    """What a finding calls it, to light it up."""
    link: str = ""
    centre: Point = (0, 0)
    size: Size = (0, 0)


class Arrow(NamedTuple):
    lines: Sequence[str]
    title: str
    marks: str
    part: str = ""
    weight: float = 1.2
    route: Route = Route("", "", (0, 0))


class Drawing(NamedTuple):
    name: str
    """For a screen reader."""
    width: float
    height: float
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]
    note: str = ""

    @classmethod
    def of_graph(
        cls,
        name: str,
        boxes: Sequence[Box],
        arrows: Sequence[Arrow],
        edges: Sequence[Edge],
        style: Style,
        note: str,
    ) -> "Drawing":
        """`edges` says which boxes each arrow joins."""
        layout = lay_out(tuple(box.size for box in boxes), tuple(edges), style)
        placed = [box._replace(centre=at) for box, at in zip(boxes, layout.centres, strict=True)]
        routed = [each._replace(route=way) for each, way in zip(arrows, layout.routes, strict=True)]
        return cls(name, layout.width, layout.height, placed, routed, note)


def label(text: str, longest: int = _LONGEST_LABEL) -> str:
    text = visible(text)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def room_for(lines: Sequence[str], padding: Size) -> Size:
    widest = max(map(width, lines), default=0)
    return round(widest * _CELL_WIDTH) + padding[0], len(lines) * LINE_HEIGHT + padding[1]


def weight_of(count: int, most: int) -> float:
    """A line's width, for its share of the traffic."""
    return round(1.2 + 3.3 * count / most, 1) if most else 1.2
