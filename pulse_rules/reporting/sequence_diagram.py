"""Draws a choreography: a lane for each participant, and a row for each step."""

from ..results.findings import Finding
from ..results.illustration import Message, Script
from .drawing import LINE_HEIGHT, Arrow, Box, Drawing, label, room_for
from .finding_text import messages_of, runs_of, wait_of
from .layout import Route, arrow_head

_MARGIN, _HEAD_HEIGHT, _ROW_GAP, _ARROW_HEAD, _SELF_SEND = 8, 32, 20, 9, 30
_LONGEST_TERMS, _MOST_MESSAGES = 44, 60


class SequenceDiagram:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._rows = {message.step: row for row, message in enumerate(script.messages)}

    def parts_of(self, finding: Finding) -> list[str]:
        steps = (str(finding.witness.get(key)) for key in ("step", "earlier"))
        return [f"m{self._rows[step]}" for step in steps if step in self._rows]

    def draw(self, name: str) -> Drawing:
        participants, messages = self._script
        captions, names = list(map(_caption, messages)), [[label(each)] for each in participants]
        lane = max(room_for(lines, (36, 0))[0] for lines in (*names, *captions))
        xs = {each: _MARGIN + lane * index + lane // 2 for index, each in enumerate(participants)}
        arrows, y = [], _MARGIN + _HEAD_HEIGHT
        for row, (message, lines) in enumerate(zip(messages, captions, strict=True)):
            y += _ROW_GAP + LINE_HEIGHT * len(lines)
            route = _route(xs[message.sender], xs[message.receiver], y, len(lines))
            title = f"{message.sender} → {message.receiver}: {' '.join(_words(message))}"
            arrows.append(
                Arrow(lines, title, "guarded" * bool(message.guard), f"m{row}", 1.4, route)
            )
        bottom, top = y + _ROW_GAP, _MARGIN + _HEAD_HEIGHT
        lanes = [
            Arrow((), each, "lane", route=Route(f"M{x},{top}V{bottom}", "", (0, 0)))
            for each, x in xs.items()
        ]
        boxes = [
            Box(lines, each, "", centre=(x, top - _HEAD_HEIGHT / 2), size=(lane - 16, _HEAD_HEIGHT))
            for (each, x), lines in zip(xs.items(), names, strict=True)
        ]
        width = lane * len(xs) + 2 * _MARGIN
        return Drawing(f"The steps of {name}", width, bottom + _MARGIN, boxes, [*lanes, *arrows])


def diagram_of(finding: Finding) -> Drawing | None:
    """The messages of a counterexample of several loops, and then where each has stopped."""
    if not (runs := runs_of(finding)):
        return None
    rows = [
        (each["from"], each["to"], each["token"] + ("" if each["taken"] else " (not taken)"))
        for each in messages_of(finding)[:_MOST_MESSAGES]
    ]
    for loop, phases in runs.items():
        stop = f"stops after {phases[-1]}" if phases else "has not begun"
        rows.append((loop, loop, wait_of(finding, loop) or stop))
    messages = [Message(str(number), *row, "", ()) for number, row in enumerate(rows, 1)]
    return SequenceDiagram(Script(list(runs), messages)).draw("this counterexample")


def _words(message: Message) -> list[str]:
    terms = {"when": message.guard, "after": ", ".join(message.after)}
    return [
        f"{message.step}. {message.token}",
        *(f"{k} {text}" for k, text in terms.items() if text),
    ]


def _caption(message: Message) -> list[str]:
    return [label(line, _LONGEST_TERMS) for line in _words(message)]


def _route(start: int, end: int, y: int, lines: int) -> Route:
    above = y - 4 - LINE_HEIGHT * lines / 2
    if start == end:
        path = f"M{start},{y}h{_SELF_SEND}v8H{start + _ARROW_HEAD}"
        return Route(path, arrow_head((start + _ARROW_HEAD, y + 8), (start, y + 8)), (start, above))
    base = end - _ARROW_HEAD if end > start else end + _ARROW_HEAD
    return Route(
        f"M{start},{y}H{base}", arrow_head((base, y), (end, y)), ((start + end) / 2, above)
    )
