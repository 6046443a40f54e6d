"""Lowers a manifest that its schema accepts to the facts of facts/pulse/loops.dl."""

from hashlib import sha256
from typing import Any

from ....analysis.facts import Facts
from ....json_text import encode_sorted
from ....ordering import version_rank
from ....reading.source import Origin
from .conditions import Conditions
from .dialect import is_dialect, lower_dialect
from .phases import lower_phases
from .values import alternatives, forms_of, split_trigger

_CONNECTION_FIELDS = (
    *("id", "emit_phase", "to_loop", "to_phase"),
    *("cadence", "delivery", "overflow_policy"),
)


def lower_loop(facts: Facts, m: int, manifest: dict[str, Any], root: Origin) -> None:
    version = manifest["version"]
    identity = (manifest["loop_id"], version, version_rank(version), digest_of(manifest))
    facts["loop"].append((m, *identity, (root, "loop_id")))

    conditions = Conditions(facts, m)
    lower_phases(facts, m, manifest["phases"], root, conditions)
    _lower_declarations(facts, m, manifest, root)
    _lower_cadence(facts, m, manifest.get("cadence"), (root, "cadence"), conditions)
    _lower_nesting(facts, m, manifest.get("nesting", {}), (root, "nesting"), conditions)
    for index, connection in enumerate(manifest.get("connections", ())):
        _lower_connection(facts, m, index, connection, (root, "connections", index), conditions)
    if is_dialect(manifest):
        lower_dialect(facts, m, manifest, root)
    conditions.finish()


def _lower_declarations(facts: Facts, m: int, manifest: dict[str, Any], root: Origin) -> None:
    if closure := manifest.get("closure"):
        for field in ("from_phase", "to_phase"):
            facts["closure"].append((m, field, closure[field], (root, "closure", field)))
        for via in alternatives(closure.get("via", "")):
            facts["closes_via"].append((m, *via, (root, "closure", "via")))
    # The embodiment dialect has no slots, so it could not back a claim.
    invariants = {} if is_dialect(manifest) else manifest.get("invariants", {})
    for invariant, claimed in invariants.items():
        if claimed is True:
            facts["claims"].append((m, invariant, (root, "invariants", invariant)))
    if "workspace_scope" in manifest:
        facts["workspace_scope"].append((m, manifest["workspace_scope"], (root, "workspace_scope")))
    if isinstance(substrates := manifest.get("substrates"), dict):
        for slot, address in substrates.items():
            if isinstance(address, str):
                facts["substrate"].append((m, slot, address, (root, "substrates", slot)))
            elif address is None:
                facts["null_substrate"].append((m, slot, (root, "substrates", slot)))


def _lower_cadence(
    facts: Facts, m: int, cadence: dict[str, Any] | None, at: Origin, conditions: Conditions
) -> None:
    depth = 0
    while cadence is not None:
        facts["cadence"].append((m, depth, cadence["type"], (at, "type")))
        for name, value in cadence.get("params", {}).items():
            origin = (at, "params", name)
            text = value if isinstance(value, str) else _as_json(value)
            facts["cadence_param"].append((m, depth, name, text, origin))
            for form in forms_of(value):
                facts["param_reads_as"].append((m, depth, name, form, origin))
            if name == "filter" and isinstance(value, str):
                conditions.add("filter", f"{cadence['type']} cadence", value, origin)
        cadence, at, depth = cadence.get("fallback"), (at, "fallback"), depth + 1


def _lower_nesting(
    facts: Facts, m: int, nesting: dict[str, Any], root: Origin, conditions: Conditions
) -> None:
    if nesting.get("parent_loop") is not None:
        facts["parent_loop"].append((m, nesting["parent_loop"], (root, "parent_loop")))
    for index, inner in enumerate(nesting.get("inner_loops", ())):
        at = (root, "inner_loops", index)
        waiting = (inner.get("wait", ""), "timeout_ms" in inner)
        facts["inner_loop"].append((m, index, inner["loop_id"], *waiting, (at, "loop_id")))
        origin = (at, "trigger")
        if (trigger := split_trigger(inner["trigger"])) is None:
            facts["unreadable_trigger"].append((m, index, inner["trigger"], origin))
            continue
        phase, condition = trigger
        facts["trigger"].append((m, index, phase, origin))
        if condition is not None:
            facts["trigger_condition"].append((m, index, condition, origin))
            conditions.add_condition("trigger", inner["loop_id"], phase, "", condition, origin)


def _lower_connection(
    facts: Facts, m: int, index: int, given: dict[str, Any], at: Origin, conditions: Conditions
) -> None:
    phase, token, origin = given["emit_phase"], given["token"], (at, "token")
    facts["connection"].append((m, index, phase, token, given["to_loop"], origin))
    for field in _CONNECTION_FIELDS:
        if field in given:
            facts["connection_field"].append((m, index, field, given[field], (at, field)))
    if "emit_condition" in given:
        text, origin = given["emit_condition"], (at, "emit_condition")
        conditions.add_condition("emit_condition", given["id"], phase, token, text, origin)


def digest_of(manifest: dict[str, Any]) -> str:
    return sha256(encode_sorted(manifest)).hexdigest()[:32]


def _as_json(value: object) -> str:
    return encode_sorted(value).decode()
