"""Lowers a phase's `refinements`."""

from typing import Any

from ....analysis.facts import Facts
from ....reading.source import Origin
from .conditions import Conditions
from .values import bounded_ms

_FLAGS = ("idempotent", "deterministic")
_ROLES = ("initial", "final", "repeats")
# With the relation that each entry goes to.
_LISTS = {
    "optional_inputs": "optional_input",
    "preceded_by": "preceded_by",
    "followed_by": "followed_by",
    "logged_as": "logged_as",
}

REFINEMENTS = frozenset(
    {*_FLAGS, *_ROLES, *_LISTS, "latency_ms_max", "requires_kappa", "branch_predicate", "guards"}
)


def lower_refinements(
    facts: Facts, m: int, phase: str, given: dict[str, Any], root: Origin, conditions: Conditions
) -> None:
    for key, value in given.items():
        at = (root, key)
        if key == "latency_ms_max":
            facts["latency"].append((m, phase, bounded_ms(value), at))
        elif key == "requires_kappa":
            conditions.add_requirement(phase, value, at)
        elif key == "branch_predicate":
            conditions.add_branch(phase, value, at)
        elif key == "guards":
            for successor, text in value.items():
                conditions.add_guard(phase, successor, text, (at, successor))
        elif key in _FLAGS:
            facts["phase_flag"].append((m, phase, f"refinements.{key}", value, at))
        elif key in _ROLES:
            facts["marked_as"].append((m, phase, key, value, at))
        elif key in _LISTS:
            rows = [(m, phase, name, (at, index)) for index, name in enumerate(value)]
            facts[_LISTS[key]] += rows
            if key == "optional_inputs":
                facts["takes"] += rows
