"""Lowers a loop's phases to the facts of facts/pulse/phases.dl."""

import re
from typing import Any

from ....analysis.facts import Facts
from ....reading.source import AT_KEY, Origin
from .conditions import Conditions
from .refinements import REFINEMENTS, lower_refinements
from .values import alternatives, bounded_ms

KNOWN_KEYS = {
    "inputs": frozenset({"from", "schema", "tokens", "substrates"}),
    "outputs": frozenset({"to", "schema", "tokens"}),
    "refinements": REFINEMENTS,
}

_MOST_RETRIES = 2**62
_NOTED_FIELDS = ("on_failure", "policy_check", "invariant")
_TYPED_PORTS = (("inputs", "tokens"), ("inputs", "substrates"), ("outputs", "tokens"))


def lower_phases(
    facts: Facts, m: int, phases: list[dict[str, Any]], root: Origin, conditions: Conditions
) -> None:
    first_successors = None
    for index, phase in enumerate(phases):
        at, name = (root, "phases", index), phase["id"]
        facts["phase"].append((m, index, name, phase["kind"], (at, "id")))
        for field in _NOTED_FIELDS:
            if field in phase:
                facts["phase_has"].append((m, name, field, (at, field)))
        for field in ("idempotent", "parallel"):
            if field in phase:
                facts["phase_flag"].append((m, name, field, phase[field], (at, field)))
        if "custom_kind" in phase:
            facts["custom_kind"].append((m, name, phase["custom_kind"], (at, "custom_kind")))
        if "timeout_ms" in phase:
            facts["timeout"].append((m, name, bounded_ms(phase["timeout_ms"]), (at, "timeout_ms")))
        if "successors" not in phase:
            facts["omits_successors"].append((m, name, at))
        elif first_successors is None:
            first_successors = (at, "successors")
        for number, target in enumerate(phase.get("successors", ())):
            facts["successor"].append((m, name, target, (at, "successors", number)))
        if "inputs" in phase:
            _lower_inputs(facts, m, name, phase["inputs"], (at, "inputs"))
        if "outputs" in phase:
            _lower_outputs(facts, m, name, phase["outputs"], (at, "outputs"))
        if "effects" in phase:
            facts["declares_effects"].append((m, name, (at, "effects")))
            _lower_effects(facts, m, name, phase["effects"], (at, "effects"))
        if "refinements" in phase:
            lower_refinements(facts, m, name, phase["refinements"], (at, "refinements"), conditions)
            _lower_other_keys(
                facts, m, name, "refinements", phase["refinements"], (at, "refinements")
            )
        _lower_recovery(facts, m, name, phase, at)
    if first_successors is not None:
        facts["lists_successors"].append((m, first_successors))
    if (origin := first_successors or _first_typed_field(phases, root)) is not None:
        facts["typed"].append((m, origin))


def _lower_recovery(facts: Facts, m: int, name: str, phase: dict[str, Any], at: Origin) -> None:
    if "on_failure" in phase:
        facts["on_failure"].append((m, name, phase["on_failure"], (at, "on_failure")))
    if "max_retries" in phase:
        retries = int(min(max(phase["max_retries"], 0), _MOST_RETRIES))
        facts["max_retries"].append((m, name, retries, (at, "max_retries")))


def _first_typed_field(phases: list[dict[str, Any]], root: Origin) -> Origin | None:
    for index, phase in enumerate(phases):
        for field in ("effects", "refinements"):
            if field in phase:
                return (root, "phases", index, field)
        for part, field in _TYPED_PORTS:
            if part in phase and field in phase[part]:
                return (root, "phases", index, part, field)
    return None


def _lower_inputs(facts: Facts, m: int, phase: str, inputs: dict[str, Any], at: Origin) -> None:
    _lower_other_keys(facts, m, phase, "inputs", inputs, at)
    for scheme, name in alternatives(inputs.get("from", "")):
        facts["source"].append((m, phase, scheme, name, (at, "from")))
    for number, token in enumerate(inputs.get("tokens", ())):
        facts["takes"].append((m, phase, token, (at, "tokens", number)))
    if inputs.get("tokens") == []:
        facts["takes_nothing"].append((m, phase, (at, "tokens")))
    for number, slot in enumerate(inputs.get("substrates", ())):
        facts["needs_slot"].append((m, phase, slot, (at, "substrates", number)))


def _lower_outputs(facts: Facts, m: int, phase: str, outputs: Any, at: Origin) -> None:
    if isinstance(outputs, list):
        # The embodiment dialect lists several destinations, each with a token of its own naming.
        for number, output in enumerate(outputs):
            _lower_outputs(facts, m, phase, {"to": output["to"]}, (at, number))
        return
    _lower_other_keys(facts, m, phase, "outputs", outputs, at)
    if "to" in outputs:
        origin = (at, "to")
        facts["phase_has"].append((m, phase, "outputs.to", origin))
        for scheme, name in alternatives(outputs["to"]):
            facts["destination"].append((m, phase, scheme, name, origin))
    for number, token in enumerate(outputs.get("tokens", ())):
        facts["emits"].append((m, phase, token, True, (at, "tokens", number)))


def _lower_effects(facts: Facts, m: int, phase: str, effects: dict[str, Any], at: Origin) -> None:
    for field in ("calls", "mutates"):
        for number, entry in enumerate(effects.get(field, ())):
            slot, _, operation = entry.partition(".")
            facts["effect"].append((m, phase, field, slot, operation, (at, field, number)))
    for number, token in enumerate(effects.get("may_emit", ())):
        facts["emits"].append((m, phase, token, False, (at, "may_emit", number)))
    for number, resource in enumerate(effects.get("external", ())):
        facts["external_effect"].append((m, phase, resource, (at, "external", number)))


def _lower_other_keys(
    facts: Facts, m: int, phase: str, part: str, given: dict[str, Any], at: Origin
) -> None:
    if KNOWN_KEYS[part].issuperset(given):
        return
    for key in given.keys() - KNOWN_KEYS[part]:
        for known in KNOWN_KEYS[part]:
            row = (m, phase, part, key, _bare(key), known, _bare(known), (at, key, AT_KEY))
            facts["other_key"].append(row)


def _bare(key: str) -> str:
    return re.sub("[ _-]", "", key.lower())
