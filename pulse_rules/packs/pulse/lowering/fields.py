"""Flattens the part of a manifest that a comparison talks about into named fields."""

import json
from collections.abc import Iterator
from typing import Any, TypeAlias

from ....reading.source import Origin
from .dialect import is_dialect, signals_of
from .values import alternatives, split_trigger

FieldKey: TypeAlias = tuple[str, str]
"""A phase id, or "" for the loop itself; and a dotted field."""

_DEFAULT_DELIVERY = ("delivery", "at_least_once")
_LISTS = (
    *("inputs.tokens", "inputs.substrates", "outputs.tokens"),
    *("effects.calls", "effects.mutates", "effects.may_emit", "effects.external"),
    *("refinements.optional_inputs", "refinements.preceded_by", "refinements.followed_by"),
)
_SCALARS = (
    *("kind", "custom_kind", "parallel", "refinements.latency_ms_max"),
    *("refinements.deterministic", "refinements.idempotent"),
    *("refinements.requires_kappa", "refinements.branch_predicate", "refinements.guards"),
    *("refinements.initial", "refinements.final", "refinements.repeats"),
    *("idempotent", "policy_check", "invariant", "audit_event", "on_failure"),
)


class Fields:
    def __init__(self, manifest: dict[str, Any], root: Origin) -> None:
        self.values: dict[FieldKey, tuple[Any, Origin]] = {}
        self._root, self._is_dialect = root, is_dialect(manifest)
        self._owners: dict[str, tuple[Any, Origin]] = {"": (manifest, root)}
        for index, phase in enumerate(manifest["phases"]):
            self._owners[phase["id"]] = phase, (root, "phases", index)

    def spelt(self, key: FieldKey) -> tuple[str, Origin]:
        """A field as JSON and its place, whether or not it is there."""
        is_list = key[1] in (*_LISTS, "inputs.from", "connections", "inner_loops")
        value, origin = self.values.get(key, ([] if is_list else None, self.find(key)[1]))
        return spell(value), origin

    def find(self, key: FieldKey) -> tuple[Any, Origin]:
        """What is written there, or else None and the nearest place that exists."""
        owner, field = key
        if field == "connections":
            owner, field = "", "cross_loop_signals.emits" if self._is_dialect else field
        value, origin = self._owners.get(owner, (None, (self._root, "phases")))
        for part in field.split("."):
            if not isinstance(value, dict) or part not in value:
                return None, origin
            value, origin = value[part], (origin, part)
        return value, origin


def spell(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def fields_of(manifest: dict[str, Any], root: Origin) -> Fields:
    fields = Fields(manifest, root)
    for phase in manifest["phases"]:
        for field in (*_LISTS, *_SCALARS, "inputs.from"):
            value, origin = fields.find(key := (phase["id"], field))
            if field == "inputs.from" and value is not None:
                value = sorted(set(_outside_sources(value)))
            if value is not None:
                fields.values[key] = sorted(set(value)) if field in _LISTS else value, origin

    connections, invariants = manifest.get("connections", []), manifest.get("invariants", {})
    if is_dialect(manifest):
        connections, invariants = [*connections, *signals_of(manifest)], {}
    by_phase: dict[str, set[str]] = {}
    for connection in connections:
        by_phase.setdefault(connection["emit_phase"], set()).add(_described(connection))
    for emitter, described in by_phase.items():
        key = (emitter, "connections")
        fields.values[key] = sorted(described), fields.find(key)[1]
    for phase_id, waits in _inner_waits(manifest).items():
        fields.values[phase_id, "inner_loops"] = sorted(waits), (root, "nesting", "inner_loops")
    for name, claimed in invariants.items():
        fields.values["", f"invariants.{name}"] = claimed, (root, "invariants", name)
    for keys, cadence in cadences_of(manifest):
        params = {(*keys, "params", name): v for name, v in cadence.get("params", {}).items()}
        for path, value in {(*keys, "type"): cadence["type"], **params}.items():
            fields.values["", ".".join(path)] = value, (root, *path)
    return fields


def cadences_of(manifest: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """The cadence and then each fallback, with the keys that lead to it."""
    keys: tuple[str, ...] = ("cadence",)
    cadence = manifest.get("cadence")
    while cadence is not None:
        yield keys, cadence
        keys, cadence = (*keys, "fallback"), cadence.get("fallback")


def _inner_waits(manifest: dict[str, Any]) -> dict[str, set[str]]:
    """By the phase that triggers them."""
    waits: dict[str, set[str]] = {}
    for inner in manifest.get("nesting", {}).get("inner_loops", ()):
        if trigger := split_trigger(inner["trigger"]):
            waits.setdefault(trigger[0], set()).add(f"{inner['loop_id']} ({inner.get('wait')})")
    return waits


def _outside_sources(text: str) -> Iterator[str]:
    for scheme, name in alternatives(text):
        if scheme != "phase":
            yield {"external": scheme, "other": name}.get(scheme, f"{scheme}:{name}")


def _described(connection: dict[str, Any]) -> str:
    optional = {"to_phase": "/{}", "emit_condition": " when {}", "delivery": " ({})"}
    given = {key: value for key, value in connection.items() if (key, value) != _DEFAULT_DELIVERY}
    details = (form.format(given[key]) for key, form in optional.items() if key in given)
    return f"{connection['token']} to {connection['to_loop']}{''.join(details)}"
