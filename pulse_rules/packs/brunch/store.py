"""A Brunch capture store, lowered to the facts of facts/brunch/store.dl."""

import json
from collections.abc import Iterator
from typing import Any

from ...resources import DATA
from ..files import Record
from ..sheet import FactSheet, placed, schema_at

STORE_SCHEMA = DATA / "schemas/brunch/store.json"

_ASSERTION_SCHEMA = DATA / "schemas/brunch/assertion.json"
_NAMING_FIELDS = (
    *("supersedes", "references", "captureId"),
    *("issueId", "winnerCaptureId", "loserCaptureIds"),
)


def lower_store(facts: FactSheet, store: int, record: Record) -> None:
    if not facts.validate(store, record, STORE_SCHEMA, "the store"):
        return
    facts.add("shaped", store, at=record.at())
    if version := record.value.get("pluginVersion"):
        facts.add("folded_under", store, version, at=record.at("pluginVersion"))
    for name in ("captures", "issues", "events"):
        for place, entry in _members(record, name):
            _lower_entry(facts, (store, name, place), entry)
    for place, capture in _members(record, "captures"):
        _lower_capture(facts, (store, place), capture)


def _members(record: Record, key: str) -> Iterator[tuple[int, Record]]:
    count = len(record.value.get(key, ()))
    return ((place, record.within(key).within(place)) for place in range(count))


def _lower_entry(facts: FactSheet, key: tuple[int, str, int], entry: Record) -> None:
    fields, (store, name, place) = entry.value, key
    facts.add("entry", *key, fields["id"], at=entry.at("id"))
    if "type" in fields:
        facts.add("typed", *key, fields["type"], at=entry.at("type"))
    for field in filter(fields.__contains__, _NAMING_FIELDS):
        is_list = isinstance(fields[field], list)
        for nth, named in _members(entry, field) if is_list else [(0, entry.within(field))]:
            facts.add("names", *key, field, nth, named.value, at=named.at())
    for nth, evidence in _members(entry, "evidence"):
        ends = (float(evidence.value["pointer"][end]) for end in ("entryStart", "entryEnd"))
        pointer = f"/{name}/{place}/evidence/{nth}/pointer"
        facts.add("span", store, pointer, *ends, at=evidence.at("pointer"))


def _lower_capture(facts: FactSheet, key: tuple[int, int], capture: Record) -> None:
    fields, content = capture.value, capture.within("content")
    identity = (fields["id"], fields["epistemicStatus"], "evidence" in fields)
    facts.add("capture", *key, *identity, placed(key[1], fields["id"]), at=content.at())
    if "absence" in content.value:
        reason = "its content is an absence, which names no slot"
        facts.add("not_an_assertion", *key, reason, at=content.at("absence"))
    elif faults := schema_at(_ASSERTION_SCHEMA).faults(content.value["value"], "its value"):
        place = faults[0].origin(content.at("value"))
        facts.add("not_an_assertion", *key, faults[0].problem, at=place)
    else:
        _lower_assertion(facts, key, content.within("value"), fields["epistemicStatus"])


def _lower_assertion(facts: FactSheet, key: tuple[int, int], record: Record, status: str) -> None:
    fields, place = record.value, record.at("assertion")
    given = fields["assertion"]
    precision, regime = fields.get("precision", ""), fields.get("sourceRegime", "")
    if "value" in given:
        said, account = {"value": (value := given["value"])}, f"{precision}, {status}"
        items = value if isinstance(value, list) else [value]
        facts.add("value", *key, len(items), value in (None, "", [], {}), at=place)
        for nth, item in enumerate(items):
            if isinstance(item, str):
                facts.add("item", *key, nth, item, at=place)
    else:
        said = {name: given[name] for name in ("absence", "pointer") if name in given}
        account = ", ".join(filter(None, [given["absence"], precision, status]))
        account += f", see {given['pointer']}" if "pointer" in given else ""
        facts.add("absence", *key, given["absence"], at=place)
    about = (fields["kind"], f"{fields['kind']}:{fields['node']}", fields["slot"])
    contents = json.dumps([_canonical(said), precision, regime], sort_keys=True)
    facts.add("asserts", *key, *about, precision, regime, contents, account, at=place)


def _canonical(value: Any) -> Any:
    """JSON has one kind of number, so 1 equals 1.0."""
    if isinstance(value, dict):
        return {key: _canonical(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_canonical, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
