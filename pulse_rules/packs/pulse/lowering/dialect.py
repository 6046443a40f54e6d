"""The embodiment dialect: the shape of the two published body loops, which v0.1 refuses."""

from collections.abc import Iterator
from typing import Any

from ....analysis.facts import Facts
from ....reading.source import Origin

_V01_TOKENS = frozenset(
    {
        *("TopologyContext", "DeliberationResult", "OutcomeSignal"),
        *("ReputationUpdate", "ConsolidationEvent", "SurpriseSignal"),
    }
)


def is_dialect(manifest: dict[str, Any]) -> bool:
    return isinstance(manifest.get("substrates"), list) and "cross_loop_signals" in manifest


def lower_dialect(facts: Facts, m: int, manifest: dict[str, Any], root: Origin) -> None:
    at = (root, "cross_loop_signals")
    for departure in _departures(manifest):
        facts["dialect_departure"].append((m, departure, at))

    first_index = len(manifest.get("connections", ()))
    for number, signal in enumerate(signals_of(manifest)):
        index, origin = first_index + number, (at, "emits", number)
        emitter, token, target = signal["emit_phase"], signal["token"], signal["to_loop"]
        facts["connection"].append((m, index, emitter, token, target, (origin, "token")))
        facts["connection_field"].append((m, index, "id", f"emits[{number}]", origin))
        facts["connection_field"].append((m, index, "to_loop", target, (origin, "to")))


def signals_of(manifest: dict[str, Any]) -> Iterator[dict[str, str]]:
    """The entries of `cross_loop_signals.emits`, in the shape of connections."""
    emitters = {
        output.get("token"): phase["id"]
        for phase in reversed(manifest["phases"])
        if isinstance(phase.get("outputs"), list)
        for output in phase["outputs"]
    }
    for signal in manifest["cross_loop_signals"].get("emits", ()):
        token, target = signal["token"], signal["to"].removeprefix("loop:")
        yield {"emit_phase": emitters.get(token, ""), "token": token, "to_loop": target}


def _departures(manifest: dict[str, Any]) -> Iterator[str]:
    """What the v0.1 schema refuses in a manifest that the v0.2 schema accepts as this dialect."""
    yield "`substrates` as a list"
    for field in ("cross_loop_signals", "reference_implementations"):
        if field in manifest:
            yield f"the field `{field}`"
    for field in ("closure", "cadence", "invariants"):
        if field not in manifest:
            yield f"the missing `{field}`"
    if "-" in manifest["loop_id"]:
        yield "the hyphen in `loop_id`"
    if str(manifest.get("pulse_protocol_version")).startswith("0.2"):
        yield "protocol version 0.2"
    for phase in manifest["phases"]:
        if isinstance(phase.get("outputs"), list):
            yield "`outputs` as a list"
        for field in phase.keys() & {"effects", "successors", "refinements"}:
            yield f"the field `{field}`"
    for connection in manifest.get("connections", ()):
        if connection["token"] not in _V01_TOKENS:
            yield f"the token {connection['token']}"
