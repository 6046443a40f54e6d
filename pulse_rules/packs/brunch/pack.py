"""Brunch: a plugin file and its capture stores, and the report that Brunch itself would give."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from ...datalog.errors import nearest_or_all
from ...errors import UsageError
from ...reading.file_kinds import YAML_SUFFIXES
from ...results.findings import Finding
from ..file_pack import FilePack
from ..files import PackFile
from ..interface import Conclusion, Glimpse, RowsOf, bundled
from ..sheet import FactSheet, schema_at
from .plugin import Plugin
from .store import STORE_SCHEMA, lower_store

_SIGNS_OF_A_PLUGIN = re.compile(r"^## +(Must know|Kinds)\s*$", re.MULTILINE)
_MOST_QUESTIONS_SHOWN = 12
_MOST_NODES_SHOWN = 3


class Brunch(FilePack):
    name = "brunch"
    reads = "a Brunch plugin or capture store"
    folders = bundled(name)
    suffixes = (".md", ".markdown", ".json")
    options = MappingProxyType(
        {"accept": "the statuses that count, joined by commas; by default, explicit"}
    )

    def recognises(self, file: Glimpse) -> bool:
        return "captures" in file.keys or _SIGNS_OF_A_PLUGIN.search(file.text) is not None

    def read(self, files: Sequence[PackFile], facts: FactSheet, options: Mapping[str, str]) -> None:
        for status in _statuses(options.get("accept", "explicit")):
            facts.add("accepted_status", status)
        plugins, stores = ([f for f in files if _is_plugin(f) is kind] for kind in (True, False))
        if len(plugins) != 1 or not stores:
            found = f"plugins: {_paths(plugins)}; stores: {_paths(stores)}"
            raise UsageError(f"give one plugin file and a capture store (found {found})")
        if plugins[0].path.lower().endswith(YAML_SUFFIXES):
            raise UsageError(f"{plugins[0].path}: only Markdown plugins are read, not YAML ones")
        text = plugins[0].text()
        plugin = None if text is None else Plugin(plugins[0], text)
        for file in stores:
            store = facts.subject("store", file)
            if plugin:
                plugin.lower(facts, store)
            if record := file.document():
                lower_store(facts, store, record)

    def order(self, finding: Finding) -> tuple[Any, ...]:
        """The floor, the objectives, each node's rows, and then the notes."""
        witness, place = finding.witness, finding.location
        is_slot = "diagnostic" in witness and isinstance(witness.get("row"), int)
        stage, row = ("BRU06", witness["row"]) if is_slot else (finding.test, 0)
        node = _by_name(str(witness.get("node_id", "")))
        where = (place.path, place.line or 0, place.column or 0)
        return (finding.subject or "", stage, node, row, *where, finding.message)

    def conclude(self, rows: RowsOf, findings: Sequence[Finding]) -> Conclusion:
        inside = sorted((node for (node,) in rows("in_slice")), key=_by_name)
        asked = sorted(rows("ask_next"), key=lambda row: (_by_name(row[0]), row[1]))
        hints = [{"nodeId": node, "pattern": name, "ask": ask} for node, _, name, ask in asked]
        is_complete, blocking = bool(rows("complete")), rows("blocked_by")
        details = {
            "complete": is_complete,
            "pluginVersion": next((version for (version,) in rows("plugin_version")), None),
            "failures": [_failure(each) for each in findings if (each.test,) in blocking],
            "sliceNodeIds": inside,
            "outsideSlice": (outside := list(_outside(rows, set(inside)))),
            "hints": hints,
        }
        notes = ["the model is complete" if is_complete else "the model is not complete"]
        if rows("folded"):
            notes[0] += f"; nodes in the slice: {len(inside):,}, outside it: {len(outside):,}"
        return Conclusion(details, [*notes, *_questions(hints)])


def _statuses(given: str) -> list[str]:
    known = schema_at(STORE_SCHEMA).contents["$defs"]["capture"]["properties"]["epistemicStatus"]
    for status in (statuses := [each.strip() for each in given.split(",")]):
        if status not in known["enum"]:
            raise UsageError(f"`{status}` is not a status{nearest_or_all(status, known['enum'])}")
    return statuses


def _is_plugin(file: PackFile) -> bool:
    """By its name, or failing that by whether it starts as JSON does."""
    if named := re.search(r"\.(md|markdown|(json))\b[^/]*$", file.path.lower()):
        return not named[2]
    return not file.start.text.lstrip().startswith(("{", "[", "/"))


def _paths(files: Sequence[PackFile]) -> str:
    return ", ".join(file.path for file in files) or "none"


def _by_name(node: str) -> tuple[str, str]:
    return node.casefold(), node


def _failure(finding: Finding) -> dict[str, object]:
    fields = {
        re.sub("_(.)", lambda letter: letter[1].upper(), key): value
        for key, value in finding.witness.items()
    }
    return {"id": finding.test, **fields, "message": finding.message}


def _outside(rows: RowsOf, inside: set[str]) -> Iterator[dict[str, object]]:
    gaps, cited = defaultdict(list), defaultdict(list)
    ids = {capture: name for capture, name, _ in rows("active")}
    for node, slot, capture in rows("reading"):
        cited[node, slot].append(ids[capture])
    for node, _, test, _, slot, requirement, actual, diagnostic in rows("outside_gap"):
        entry = {"id": test, "diagnostic": diagnostic, "slot": slot, "requirement": requirement}
        gaps[node].append({**entry, "actual": actual, "captureIds": cited[node, slot]})
    for node, kind in sorted(rows("node"), key=lambda row: _by_name(row[0])):
        if node not in inside:
            yield {"nodeId": node, "kind": kind, "open": gaps[node]}


def _questions(hints: Sequence[Mapping[str, str]]) -> Iterator[str]:
    """Each pattern once, with the nodes that it is for."""
    nodes = defaultdict(list)
    for hint in hints:
        nodes[hint["pattern"], hint["ask"]].append(hint["nodeId"])
    for (name, ask), about in list(nodes.items())[:_MOST_QUESTIONS_SHOWN]:
        more = f" and {len(about) - _MOST_NODES_SHOWN:,} more" * (len(about) > _MOST_NODES_SHOWN)
        yield f"ask next ({name}, of {', '.join(about[:_MOST_NODES_SHOWN])}{more}): {ask}"
