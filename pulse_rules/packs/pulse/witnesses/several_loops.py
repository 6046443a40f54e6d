"""Spells a run of several loops: each one's phases, their values, and the messages between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ....analysis.evidence import Entry
from ....datalog.model import Model
from ....datalog.proofs import Fact, Proofs
from .trails import premises


class _Action(NamedTuple):
    """A row of the relation `action`."""

    scene: int
    source: str
    target: str
    manifest: int
    signature: str
    valuation: int
    phase: str
    case: int
    nth: int
    needs: str
    lacks: Sequence[str]
    removes: str
    adds: str
    most: int
    route: str


def witnesses_of(
    findings: Iterable[Fact], proofs: Proofs, model: Model, entries: Mapping[int, Entry]
) -> dict[Fact, dict[str, object]]:
    actions = {fact: _actions_of(fact, proofs) for fact in findings}
    worlds: dict[Fact, Any] = {fact: next(premises(fact, proofs, "world")).row for fact in actions}
    scenes = sorted({world[0] for world in worlds.values()})
    settings = {row[:2]: str(row[2]) for row in model.rows_about("setting", scenes)}
    cast: dict[object, list[Any]] = defaultdict(list)
    for scene, manifest in model.rows_about("in_scene", scenes):
        cast[scene].append(manifest)
    values = _Values(model, sorted({m for members in cast.values() for m in members}))
    lacking: dict[object, list[Any]] = defaultdict(list)
    for row in sorted(model.rows_about("lacking", scenes)):
        lacking[row[:3]].append(row)

    def waits_of(fact: Fact) -> dict[int, list[str]]:
        waits: dict[int, list[str]] = defaultdict(list)
        for standstill in islice(premises(fact, proofs, "standstill"), 1):
            for *_, manifest, _, _, token in lacking[standstill.row[:3]]:
                waits[manifest].append(token)
        return waits

    witnesses: dict[Fact, dict[str, object]] = {}
    for fact, path in actions.items():
        runs: dict[object, list[str]] = {m: [] for m in cast[worlds[fact][0]]}
        for action in (each for each in path if each.nth == 1):
            runs[action.manifest].append(action.phase)
        shared = _said(settings[worlds[fact][:2]])
        own = (f"{entries[m].name} has {text}" for m, text in values.along(path, shared).items())
        valuation = "; ".join(filter(None, [shared, *own]))
        witnesses[fact] = {
            "run": runs[fact.row[0]],
            "runs": {entries[m].name: runs[m] for m in cast[worlds[fact][0]]},
            "messages": list(_messages(path)),
            "waits": {entries[m].name: tokens for m, tokens in waits_of(fact).items()},
            **({"valuation": valuation} if valuation else {}),
        }
    return witnesses


def _actions_of(fact: Fact, proofs: Proofs) -> list[_Action]:
    return [_Action._make(each.row) for each in premises(fact, proofs, "action")][::-1]


def _said(values: str) -> str:
    return "" if values == "every value" else values


def _messages(path: Sequence[_Action]) -> Iterator[dict[str, object]]:
    """An item is spelt `TOKEN SENDER RECEIVER`, with its `to_phase` after a slash.

    One that ends in `!` was kept, and one that ends in `~` is what a take left behind.
    """
    taken = [action.needs for action in path]
    for item in (action.adds for action in path):
        if len(parts := item.partition("/")[0].split()) == 3 and not item.endswith(("!", "~")):
            token, sender, receiver = parts
            yield {"from": sender, "to": receiver, "token": token, "taken": item in taken}
            if item in taken:
                taken.remove(item)


class _Values:
    def __init__(self, model: Model, manifests: Sequence[int]) -> None:
        def rows(relation: str) -> list[Any]:
            return model.rows_about(relation, manifests)

        texts = {(m, name, code): text for m, name, code, text in rows("value_text")}
        self._lasting = {(m, v, name): texts[m, name, c] for m, v, name, c in rows("value_code")}
        self._local = {row[:3]: row[3] for row in rows("local_values")}
        self._names: dict[object, list[str]] = defaultdict(list)
        for m, phase, name in sorted(rows("depends_on")):
            self._names[m, phase].append(name)

    def along(self, path: Iterable[_Action], shared: str) -> dict[int, str]:
        """By manifest: the values that its run reads, in that order, besides the shared ones."""
        found: dict[int, dict[str, None]] = defaultdict(dict)
        for each in path:
            m = each.manifest
            texts = [self._lasting[m, each.valuation, n] for n in self._names[m, each.phase]]
            for text in filter(None, [*texts, self._local.get((m, each.phase, each.case))]):
                if f", {text.partition(' = ')[0]} = " not in f", {shared}":
                    found[m][text] = None
        return {m: ", ".join(texts) for m, texts in found.items()}
