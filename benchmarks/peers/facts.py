"""A manifest and its log, as the facts that the ports to clingo and pyDatalog read."""

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

TOKENS = Path(__file__).parents[2] / "schemas/pulse-tokens.v0.2.json"


def facts(manifest: str, log: str) -> Iterator[tuple]:
    """Times count milliseconds from the first event, since clingo's numbers have 32 bits."""
    for name, token in json.loads(TOKENS.read_text())["tokens"].items():
        yield from [("ttl", name, token["ttl_ms"])] if "ttl_ms" in token else []
    for phase in json.loads(Path(manifest).read_text())["phases"]:
        yield from [("entry", phase["id"])] if phase["kind"] == "retrieve" else []
        yield from (("edge", phase["id"], each) for each in phase["successors"])
        yield from (("declared", phase["id"], each) for each in phase["effects"]["mutates"])
    start, now = None, 0
    with open(log) as lines:
        for number, event in enumerate(map(json.loads, lines)):
            moment = datetime.fromisoformat(event["time"])
            time = (moment - (start := start or moment)) // timedelta(milliseconds=1)
            now = max(now, time)
            yield "event", number, event["trace_id"], event["seq"], event["phase_id"], time
            if event.get("status") == "error":
                yield "failed", number
            for call in event["calls"]:
                yield "called", number, call
            for field in ("emitted", "consumed"):
                for token in event[field]:
                    yield field, number, token["token"], token["id"]
    yield "now", now
