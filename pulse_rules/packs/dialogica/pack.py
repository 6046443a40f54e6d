"""Dialogica turn logs, lowered to the facts of facts/dialogica."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...resources import DATA
from ...results.findings import Finding
from ..file_pack import FilePack
from ..files import PackFile, Record
from ..interface import Conclusion, Glimpse, RowsOf, bundled
from ..sheet import FactSheet, as_json

_SCHEMA = DATA / "schemas/dialogica/call.json"
_UNVERIFIED = "signatures are checked for presence and shape only; none is verified"


class Dialogica(FilePack):
    name = "dialogica"
    reads = "a Dialogica turn log"
    folders = bundled(name)

    def recognises(self, file: Glimpse) -> bool:
        return "call" in file.keys or ("header" in file.keys and '"pulse_n"' in file.text)

    def read(self, files: Sequence[PackFile], facts: FactSheet, options: Mapping[str, str]) -> None:
        for file in files:
            log = facts.subject("log", file)
            for record in file.records():
                _lower_call(facts, log, record._replace(value=_without_nulls(record.value)))

    def conclude(self, rows: RowsOf, findings: Sequence[Finding]) -> Conclusion:
        return Conclusion({"signatures_verified": False}, [_UNVERIFIED])


def _without_nulls(value: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_nulls(each) if isinstance(each, dict) else each
        for key, each in value.items()
        if each is not None
    }


def _lower_call(facts: FactSheet, log: int, record: Record) -> None:
    call, key = record.value, (log, record.line)
    if not facts.validate(log, record, _SCHEMA, "the call"):
        header = call.get("header")
        loop = header.get("loop_id") if isinstance(header, dict) else None
        facts.add("named_loop", *key, as_json(loop if isinstance(loop, str) else None))
    elif call["call"] == "witness":
        facts.add("witnessed", *key, call["turn_id"], at=record.at("turn_id"))
        _lower_signature(facts, key, record, "witness_sig")
    else:
        identity = (call["call"], call["header"]["loop_id"], call["sender"])
        facts.add("packet", *key, *identity, at=record.at("sender"))
        _lower_header(facts, key, record.within("header"))
        if call["call"] == "/loop/role":
            facts.add("assignment", *key, call["pub_key"], call["role"], at=record.at("role"))
        if call["call"] == "/turn":
            facts.add("turn_id", *key, call["turn_id"], at=record.at("turn_id"))
            if "role" in call:
                facts.add("turn_role", *key, call["role"], at=record.at("role"))


def _lower_header(facts: FactSheet, key: tuple[int, int], record: Record) -> None:
    header = record.value
    pulse = int(header["pulse_n"])
    facts.add("pulse", *key, min(pulse, 2**63 - 1), at=record.at("pulse_n"))
    facts.add("exact_pulse", *key, str(pulse), f"{pulse:020}", at=record.at("pulse_n"))
    facts.add("loop_field", *key, at=record.at("loop_id"))
    facts.add("roster_field", *key, at=record.at("participants"))
    for member, place in {each: n for n, each in enumerate(header["participants"])}.items():
        facts.add("listed", *key, member, at=record.at("participants", place))
    for place, member in enumerate(header.get("participants_delta", ())):
        facts.add("delta", *key, place, member, at=record.at("participants_delta", place))
    for member, role in header.get("roles", {}).items():
        facts.add("header_role", *key, member, role, at=record.at("roles", member))
    if (kind := header.get("turn_type")) is not None:
        facts.add("turn_type", *key, kind, len(kind.encode()), at=record.at("turn_type"))
    _lower_signature(facts, key, record, "moderator_sig")


def _lower_signature(facts: FactSheet, key: tuple[int, int], record: Record, field: str) -> None:
    if field in record.value:
        facts.add("signature", *key, field, record.value[field], at=record.at(field))
