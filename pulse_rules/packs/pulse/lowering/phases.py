"""Lowers a loop's phases to the facts of facts/pulse/phases.dl."""

from math import copysign
from typing import Any

from ....analysis.facts import Facts
from ....reading.source import Origin
from .conditions import Conditions
from .values import alternatives

_LONGEST_MS = 1e300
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
            facts["timeout"].append((m, name, _ms(phase["timeout_ms"]), (at, "timeout_ms")))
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
            _lower_refinements(
                facts, m, name, phase["refinements"], (at, "refinements"), conditions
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
    for scheme, name in alternatives(inputs.get("from", "")):
        facts["source"].append((m, phase, scheme, name, (at, "from")))
    for number, token in enumerate(inputs.get("tokens", ())):
        facts["takes"].append((m, phase, token, (at, "tokens", number)))
    for number, slot in enumerate(inputs.get("substrates", ())):
        facts["needs_slot"].append((m, phase, slot, (at, "substrates", number)))


def _lower_outputs(facts: Facts, m: int, phase: str, outputs: Any, at: Origin) -> None:
    if isinstance(outputs, list):
        # The embodiment dialect lists several destinations, each with a token of its own naming.
        for number, output in enumerate(outputs):
            _lower_outputs(facts, m, phase, {"to": output["to"]}, (at, number))
        return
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


def _lower_refinements(
    facts: Facts, m: int, phase: str, given: dict[str, Any], at: Origin, conditions: Conditions
) -> None:
    if "latency_ms_max" in given:
        facts["latency"].append((m, phase, _ms(given["latency_ms_max"]), (at, "latency_ms_max")))
    for field in ("idempotent", "deterministic"):
        if field in given:
            facts["phase_flag"].append(
                (m, phase, f"refinements.{field}", given[field], (at, field))
            )
    if "requires_kappa" in given:
        conditions.add_requirement(phase, given["requires_kappa"], (at, "requires_kappa"))
    if "branch_predicate" in given:
        conditions.add_branch(phase, given["branch_predicate"], (at, "branch_predicate"))


def _ms(amount: float) -> float:
    """Bounded, so that a whole loop's latencies have a finite sum."""
    return float(amount) if abs(amount) < _LONGEST_MS else copysign(_LONGEST_MS, amount)
