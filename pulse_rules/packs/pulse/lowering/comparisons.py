"""Lowers an old and a new manifest, as a pair, to the facts of facts/pulse/comparisons.dl."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from ....analysis.facts import Facts
from ....reading.source import Origin
from ..predicates.questions import Predicate, can_hold, cases_of
from .fields import Fields, cadences_of, fields_of, spell
from .loops import digest_of
from .values import duration_ms, release_of

# Independent conditions on one target double the cases. Past this many, they go uncompared.
_MAX_CASES = 1024
_MAX_RIVALS = 100


class Side(NamedTuple):
    number: int
    manifest: dict[str, Any]
    root: Origin


def lower_pair(facts: Facts, old: Side, new: Side) -> None:
    """Both must be manifests that the rules can read."""
    before, after = (_lower_side(facts, side) for side in (old, new))
    if before == after:
        return
    old_fields, new_fields = (fields_of(side.manifest, side.root) for side in (old, new))
    for key in old_fields.values.keys() | new_fields.values.keys():
        facts["old_field"].append((new.number, *key, *old_fields.spelt(key)))
        facts["new_field"].append((new.number, *key, *new_fields.spelt(key)))
    facts["had_field"] += ((new.number, *key, at) for key, (_, at) in old_fields.values.items())
    for depth, (keys, _) in enumerate(cadences_of(old.manifest)):
        facts["cadence_path"].append((new.number, depth, ".".join(keys), new.root))
    _lower_escapes(facts, new.number, old_fields, new_fields)
    _lower_cases(facts, old, new)


def _lower_side(facts: Facts, side: Side) -> str:
    m, manifest, root = side
    digest = digest_of({**manifest, "version": ""})
    facts["essence"].append((m, digest, root))
    if release := release_of(manifest["version"]):
        facts["semver"].append((m, *release, (root, "version")))
    for depth, (keys, cadence) in enumerate(cadences_of(manifest)):
        for name, ms in _waits(cadence.get("params", {})):
            facts["cadence_ms"].append((m, depth, name, ms, (root, *keys, "params", name)))
    for index, connection in enumerate(manifest.get("connections", ())):
        field = "emit_condition" if "emit_condition" in connection else "token"
        origin = (root, "connections", index, field)
        facts["condition_field"].append((m, index, spell(connection.get("emit_condition")), origin))
    return digest


def _waits(params: dict[str, Any]) -> Iterator[tuple[str, float]]:
    interval, idle = params.get("interval"), params.get("min_idle_ms")
    if isinstance(interval, str) and (ms := duration_ms(interval)) is not None:
        yield "interval", float(ms)
    if isinstance(idle, int | float) and not isinstance(idle, bool):
        yield "min_idle_ms", float(idle)


def _lower_escapes(facts: Facts, m: int, old: Fields, new: Fields) -> None:
    for key, (after, origin) in new.values.items():
        about_kappa = key[1] == "refinements.requires_kappa"
        if not (about_kappa or key[1].endswith(".params.filter")):
            continue
        before = old.values.get(key, ("",))[0]
        if before == after or after == "":
            continue
        if isinstance(before, str) and isinstance(after, str):
            was, now = Predicate(before, about_kappa), Predicate(after, about_kappa)
            # What always holds follows even from a predicate that is not understood.
            if (answer := can_hold((), (now,))).outcome != "unsatisfiable":
                answer = can_hold((was,), (now,))
            facts["escapes"].append((m, *key, *answer, origin))
        else:
            facts["escapes"].append((m, *key, "unknown", "it is not text", origin))


def _lower_cases(facts: Facts, old: Side, new: Side) -> None:
    conditions: dict[tuple[str, str], list[Predicate]] = {}
    for each in new.manifest.get("connections", ()):
        conditions.setdefault(_route_of(each), []).append(_condition_of(each))
    for rivals in conditions.values():
        for one, other in product(set(rivals), repeat=2):
            # So many would take too long to compare, and are all taken to overlap.
            if len(rivals) > _MAX_RIVALS or can_hold((one, other)).outcome != "unsatisfiable":
                facts["may_overlap"].append((new.number, one.text, other.text, new.root))
    unchanged = set(map(_behaviour_of, new.manifest.get("connections", ())))
    for index, each in enumerate(old.manifest.get("connections", ())):
        if _behaviour_of(each) in unchanged:
            continue
        key, origin = (new.number, index), (old.root, "connections", index)
        is_known = can_hold((_condition_of(each),)).outcome != "unknown"
        given = _condition_of(each) if is_known else Predicate("")
        cases = cases_of(given, conditions.get(_route_of(each), ()), _MAX_CASES)
        for number, (example, holds) in enumerate(cases or ()):
            facts["firing_case"].append((*key, number, example, origin))
            for condition, held in holds.items():
                if held or is_known:
                    facts["case_answer"].append((*key, number, condition.text, held, origin))


def _route_of(connection: dict[str, Any]) -> tuple[str, str]:
    """Without the token's vendor, which the embodiment dialect leaves out."""
    return connection["token"].rpartition(".")[2], connection["to_loop"]


def _condition_of(connection: dict[str, Any]) -> Predicate:
    return Predicate(connection.get("emit_condition", ""))


def _behaviour_of(connection: dict[str, Any]) -> tuple[object, ...]:
    fields = ("emit_phase", "token", "to_loop", "emit_condition", "delivery")
    return tuple(map(connection.get, fields))
