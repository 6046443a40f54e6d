"""Mnemoverse traces and bare payloads, lowered to the facts of facts/mnemoverse."""

import re
from collections.abc import Mapping, Sequence, Set
from itertools import chain, islice
from pathlib import Path
from types import MappingProxyType

from ...datalog.errors import nearest_or_all
from ...errors import UsageError
from ...ordering import version_rank
from ...resources import DATA
from ...results.findings import Finding
from ..file_pack import FilePack
from ..files import PackFile, Record
from ..interface import Conclusion, Glimpse, RowsOf, bundled
from ..sheet import FactSheet, placed, schema_at

_REQUEST, _REPLY, _INIT = "render_request.v0", "render_context_reply.v0", "stream_init.v0"
_CONTRACTS = (_REQUEST, _REPLY, _INIT, "signal.v0", "chunk", "budget", "schema")
_SCHEMAS: dict[str, Path] = {
    name: DATA / f"schemas/mnemoverse/{name}.json" for name in (*_CONTRACTS, "line")
}
_DECLARED = {_REQUEST: ("request", "request_id"), _INIT: ("stream", "task_id")}
_WRAPPING = frozenset({"contract", "payload"})
_IN_ANY_JSON = frozenset({"id", "name", "version"})
# Under `privacy_mode: block` even a report may not repeat the text, so no excerpt ever does.
_TEXT = re.compile(
    r'"text"\s*:\s*"((?:[^"\\\n]|\\.)*)'
    # Where the text is in the wrong shape, or was encoded twice, nothing after it is shown.
    r'|"text"\s*:\s*([\[{](?s:.*))|"fragments"\s*:\s*\[?\s*"((?s:.*))|\\"text\\"((?s:.*))'
)
_LARGEST_AMOUNT = 1e290


class Mnemoverse(FilePack):
    name = "mnemoverse"
    reads = "a Mnemoverse trace or payload"
    folders = bundled(name)
    options = MappingProxyType({"contract": "what a bare payload is, if its keys do not tell"})

    def recognises(self, file: Glimpse) -> bool:
        contract = _contract_of(file.keys)
        known = len(file.keys & _keys_of(contract)) if contract else 0
        return file.keys >= _WRAPPING or known > 3 or (known > 1 and known >= 0.75 * len(file.keys))

    def read(self, files: Sequence[PackFile], facts: FactSheet, options: Mapping[str, str]) -> None:
        if (named := options.get("contract")) not in (None, *_CONTRACTS):
            hint = nearest_or_all(str(named), _CONTRACTS)
            raise UsageError(f"there is no contract `{named}`{hint}")
        for file in files:
            records = file.records(_TEXT)
            start = list(islice(records, 2))
            wrapping = {"contract"} if named else _WRAPPING
            is_bare = len(start) == 1 and wrapping.isdisjoint(start[0].value)
            if is_bare and (contract := named or _contract_of(start[0].value.keys())):
                facts.add("bare", subject := facts.subject("payload", file), contract)
                _Message(facts, subject, start[0], contract).lower(is_sound=True)
                continue
            trace = facts.subject("trace", file)
            for record in chain(start, records):
                _lower_line(facts, trace, record)

    def conclude(self, rows: RowsOf, findings: Sequence[Finding]) -> Conclusion:
        for (contract,) in rows("bare"):
            return Conclusion({"contract": contract}, [f"read as a bare {contract}"])
        return Conclusion()


def _keys_of(contract: str) -> Set[str]:
    return set(schema_at(_SCHEMAS[contract]).contents["properties"])


def _contract_of(keys: Set[str]) -> str | None:
    """The one that has the most of these keys, and then lacks the fewest."""

    def fit(contract: str) -> tuple[int, int]:
        required = schema_at(_SCHEMAS[contract]).contents["required"]
        return len(keys & _keys_of(contract)), -len(set(required) - set(keys))

    telling = [each for each in _CONTRACTS if keys & _keys_of(each) - _IN_ANY_JSON]
    return max(telling, key=fit, default=None)


def _lower_line(facts: FactSheet, trace: int, record: Record) -> None:
    line, is_sound = record.value, _validate(facts, trace, record, "line")
    if line.get("contract") in _CONTRACTS and isinstance(line.get("payload"), dict):
        _Message(facts, trace, record.within("payload"), line["contract"]).lower(is_sound)
        if is_sound and line["contract"] in ("signal.v0", "chunk"):
            stream = ("stream", line["task_id"])
            facts.add("refers", trace, record.line, *stream, at=record.at("task_id"))


def _validate(facts: FactSheet, trace: int, record: Record, name: str) -> bool:
    """A fault shows the value at fault, so the record is first rid of its text."""
    if schema_at(_SCHEMAS[name]).accepts(record.value):
        return True
    veiled = record._replace(value=_veiled(record.value))
    return facts.validate(
        trace, veiled, _SCHEMAS[name], "the line" if name == "line" else "the payload"
    )


def _veiled(value: object, key: str = "") -> object:
    if isinstance(value, dict):
        return {k: _veiled(each, key if key == "text" else k) for k, each in value.items()}
    if isinstance(value, list):
        return [_veiled(each, key) for each in value]
    is_text = isinstance(value, str) and (key in ("text", "fragments") or '"text"' in value)
    return "***" if is_text else value


class _Message:
    def __init__(self, facts: FactSheet, trace: int, payload: Record, contract: str) -> None:
        self._facts, self._trace, self._record, self._contract = facts, trace, payload, contract
        self._fields = payload.value

    def lower(self, is_sound: bool) -> None:
        contract, fields = self._contract, self._fields
        if contract.endswith(".v0") and isinstance(fields.get("version"), str):
            self._add("version", fields["version"], at=["version"])
        space, key = _DECLARED.get(contract, ("", ""))
        if space and isinstance(fields.get(key), str):
            self._add("declares", space, fields[key], at=[key])
        if _validate(self._facts, self._trace, self._record, contract) and is_sound:
            self._add("well_formed", contract, at=[])
            getattr(self, f"_{contract.removesuffix('.v0')}")()

    def _render_request(self) -> None:
        self._setting("privacy_mode")
        self._budgets()

    def _budget(self) -> None:
        self._reference()
        self._setting("by")
        self._budgets()

    def _render_context_reply(self) -> None:
        self._reference()
        self._figure("metrics", "used_tokens")
        self._figure("metrics", "planner_ms")
        if "fragments" in self._fields:
            self._add("has_fragments", at=["fragments"])
        for place, fragment in enumerate(self._fields.get("fragments", ())):
            self._piece(
                place, place, fragment["id"], self._record.within("fragments").within(place)
            )
        for action, keys in self._fields.get("kv_policy", {}).items():
            for place, key in enumerate(keys):
                self._add("kv_key", action, place, key, at=["kv_policy", action, place])

    def _stream_init(self) -> None:
        self._setting("pacing")
        self._figure("client_caps", "max_chunk_tokens")

    def _signal(self) -> None:
        self._add("control", self._fields["signal"], int(self._fields["seq"]), at=["signal"])

    def _chunk(self) -> None:
        seq, ts, line = int(self._fields["seq"]), self._fields["ts"], self._record.line
        shown = (placed(line, {"seq": seq, "ts": ts}), placed(line, seq))
        self._reference()
        self._add("frame", seq, float(ts), *shown, at=["seq"])
        self._piece(0, line, self._fields.get("id", f"chunk {seq}"), self._record)

    def _schema(self) -> None:
        name, version, fields = (self._fields[key] for key in ("name", "version", "fields"))
        major, _, minor = version[1:].partition(".")
        ranks = (version_rank(major), version_rank(minor or "0"))
        self._add("revision", name, version, *ranks, at=["version"])
        for field, place in {each: n for n, each in enumerate(fields)}.items():
            self._add("revision_field", field, at=["fields", place])

    def _reference(self) -> None:
        if "request_id" in self._fields:
            self._add("refers", "request", self._fields["request_id"], at=["request_id"])

    def _setting(self, name: str) -> None:
        if name in self._fields:
            self._add("setting", name, self._fields[name], at=[name])

    def _figure(self, part: str, name: str) -> None:
        if name in (figures := self._fields.get(part, {})):
            self._add("figure", name, _micro(figures[name]) / 1e6, at=[part, name])

    def _budgets(self) -> None:
        for name in ("tokens_max", "time_ms"):
            if name in (budgets := self._fields["budgets"]):
                self._add("budget", name, _micro(budgets[name]) / 1e6, at=["budgets", name])

    def _piece(self, place: int, order: int, name: str, piece: Record) -> None:
        key, cost = (self._trace, piece.line, place), piece.value["cost_tokens"]
        share = placed(order, {"id": name, "cost_tokens": cost})
        self._facts.add("piece", *key, name, _micro(cost), share, at=piece.at("cost_tokens"))
        if piece.value.get("text"):
            self._facts.add("has_text", *key, at=piece.at("text"))

    def _add(self, relation: str, *values: object, at: Sequence[str | int]) -> None:
        self._facts.add(relation, self._trace, self._record.line, *values, at=self._record.at(*at))


def _micro(amount: float) -> float:
    return float(round(min(amount, _LARGEST_AMOUNT) * 1e6))
