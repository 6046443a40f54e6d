"""Projections as text or JSON, and the whole conversation as a Mermaid sequence diagram."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..commands.project import UNKNOWN_PHASE
from ..results.findings import full_name
from ..results.projection import Conversation, Obligation, Projection
from .graphs import mermaid_text
from .json_report import REPORT_VERSION, dumps
from .terminal import visible


def _text(whole: Conversation, chosen: Projection | None) -> Iterator[str]:
    yield visible(f"{full_name(whole.id, whole.version)}  {whole.path}")
    for projection in [chosen] if chosen else whole.projections.values():
        yield ""
        yield visible(projection.participant)
        width = max((len(str(each.step)) for each in projection.obligations), default=0)
        for each in projection.obligations:
            direction = "to" if each.action == "emit" else "from"
            what = f"{each.action:<6} {each.token} {direction} {each.peer}"
            yield visible(f"  {each.step!s:>{width}}  {what}{_terms(each)}")
        if not projection.obligations:
            yield "  takes part in no step"
        yield ""
        block = dumps({"connections": projection.connections}).decode()
        yield from map(_visible_json, block.split("\n")[1:-2])
        if any(each["emit_phase"] == UNKNOWN_PHASE for each in projection.connections):
            yield f"\n  Replace {UNKNOWN_PHASE} with the phase that emits the token."


def _terms(obligation: Obligation) -> str:
    terms = {
        "after": " and ".join(map(str, obligation.after)),
        "when": obligation.guard,
        "cadence": obligation.cadence,
    }
    return "".join(f", {word} {text}" for word, text in terms.items() if text)


def _visible_json(line: str) -> str:
    """As `visible`, but with JSON's own escapes, so that the block can still be pasted."""
    return "".join(each if each.isprintable() else json.dumps(each)[1:-1] for each in line)


def _json(whole: Conversation, chosen: Projection | None) -> Iterator[str]:
    yield dumps(projection_as_json(whole, chosen)).decode().rstrip()


def projection_as_json(whole: Conversation, chosen: Projection | None) -> dict[str, Any]:
    head = {"report_version": REPORT_VERSION, "choreography": whole.id, "version": whole.version}
    everyone = {"projections": list(map(_projection, whole.projections.values()))}
    return head | (_projection(chosen) if chosen else everyone)


def _projection(projection: Projection) -> dict[str, Any]:
    return {
        "participant": projection.participant,
        "obligations": [vars(obligation) for obligation in projection.obligations],
        "connections": projection.connections,
    }


def _mermaid(whole: Conversation, chosen: Projection | None) -> Iterator[str]:
    # Numbered, because an id may hold anything.
    lane = {participant: f"p{index}" for index, participant in enumerate(whole.projections)}
    sends = {
        each.step: (projection.participant, each)
        for projection in whole.projections.values()
        for each in projection.obligations
        if each.action == "emit"
    }
    yield "sequenceDiagram"
    yield from (f"  participant {name} as {mermaid_text(each)}" for each, name in lane.items())
    for sender, each in map(sends.__getitem__, whole.steps):
        after = f" (after {', '.join(map(str, each.after))})" if each.after else ""
        label = mermaid_text(f"{each.step}. {each.token}{after}")
        arrow = f"{lane[sender]}-){lane[each.peer]}: {label}"
        if each.guard:
            yield from (f"  opt {mermaid_text(each.guard)}", f"    {arrow}", "  end")
        else:
            yield f"  {arrow}"


PROJECTION_FORMATS: Mapping[str, Callable[[Conversation, Projection | None], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "mermaid": _mermaid,
}
