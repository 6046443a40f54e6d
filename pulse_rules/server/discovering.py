"""`discover`, from a client's events or graph."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..commands.discover import discover
from ..reporting.json_report import finding_as_json
from .replies import RefusalError, Reply
from .settings import Settings


def draft_manifests(
    settings: Settings,
    events: Sequence[dict[str, Any]] = (),
    graph: dict[str, Any] | None = None,
    **options: Any,
) -> Reply:
    if bool(events) == bool(graph):
        raise RefusalError("give either `events` or a `graph`")
    # An iterator is read as events, whatever its members look like.
    source = graph or iter(events)
    found = discover(source, tokens=settings.tokens, engine=settings.engine, **options)
    return {
        "manifests": found.manifests,
        "assumptions": list(map(asdict, found.assumptions)),
        "left_out": list(map(asdict, found.left_out)),
        "traces": found.traces,
        "traces_left_out": found.traces_left_out,
        "traces_deviating": found.traces_deviating,
        "findings": list(map(finding_as_json, found.findings)),
        "other_names": dict(found.other_names),
        "assumes_utc": found.assumes_utc,
    }
