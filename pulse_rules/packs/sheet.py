"""The facts that a pack's reader writes, each with the place where it found it."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ..analysis.evidence import Entry, Evidence
from ..analysis.facts import Facts, pack
from ..datalog.packed import PackedRows
from ..datalog.syntax import Column, Row, Value
from ..json_text import encode
from ..reading.source import Document, Key, Origin, Source, as_text, locate, unnest
from ..results.findings import Location
from ..validation.faults import Fault
from ..validation.schema import read_schema
from .files import PackFile, Record

schema_at = cache(read_schema)

_ROWS_PER_BATCH = 1024
_LONGEST_VALUE = 200


class FactSheet:
    def __init__(self) -> None:
        self._packed: dict[str, PackedRows] = {}
        self._samples: dict[str, tuple[object, ...]] = {}
        self._unpacked: Facts = defaultdict(list)
        self._origins: dict[str, list[Origin | None]] = defaultdict(list)
        self._subjects: list[tuple[str, PackFile]] = []

    def subject(self, kind: str, file: PackFile) -> int:
        """Makes a file a subject of the report. Its number is the `document` of its facts."""
        self._subjects.append((kind, file))
        return len(self._subjects) - 1

    def add(self, relation: str, *values: object, at: Origin | None = None) -> None:
        """A fact of an `.input` relation."""
        self._origins[relation].append(at)
        self._samples.setdefault(relation, values)
        (rows := self._unpacked[relation]).append((*values, None))
        if len(rows) == _ROWS_PER_BATCH:
            pack(self._unpacked, self._packed)

    def validate(
        self, subject: int, record: Record, schema: Path, called: str = "the record"
    ) -> bool:
        """Whether a JSON Schema accepts the record. Each thing it refuses is a `shape_fault`."""
        faults = schema_at(schema).faults(record.value, called)
        for fault in faults:
            row = (subject, record.line, *_described(fault, record), fault.problem, fault.advice)
            self.add("shape_fault", *row, at=fault.origin(record.origin))
        return not faults


def _described(fault: Fault, record: Record) -> tuple[str, bool, str]:
    is_missing = fault.cause.kind.name == "required"
    missing = [fault.cause.kind.as_dict()["property"]] if is_missing else []
    field = ".".join(map(str, [*unnest(record.origin)[1], *fault.keys, *missing]))
    value = fault.cause.instance
    if fault.at_key and isinstance(value, dict):
        value = value.get(str(fault.keys[-1]), value)
    text = as_json(value)
    is_long = isinstance(value, dict | list) and len(text) > _LONGEST_VALUE
    return field, is_missing, as_json(text[:_LONGEST_VALUE] + "…") if is_long else text


def as_json(value: object) -> str:
    return encode(value).decode()


def placed(place: int, value: object) -> str:
    """A value of the type `placed`."""
    return as_json([place, value])


class Written(Evidence):
    """A sheet, once its pack has read every file."""

    def __init__(self, sheet: FactSheet, files: Iterable[PackFile]) -> None:
        super().__init__()
        self._files = [file for _, file in sheet._subjects]
        self.errors += (error for file in files for error in file._errors)
        for number, (kind, file) in enumerate(sheet._subjects):
            path = as_text(os.path.normpath(file.path))
            self.entries[number] = Entry(kind, path, None, _WholeFile(Source(file.path, b"")))
            sheet.add("filed", number, path, kind)
            if file._errors:
                sheet.add("unread", number)
        pack(sheet._unpacked, sheet._packed)
        self.facts, self._origins = sheet._packed, sheet._origins
        self.samples = sheet._samples
        self._indexes: dict[str, dict[Row, Origin | None]] = {}

    def locate(self, relation: str, row: Row) -> Location | None:
        if relation not in self._indexes:
            pairs = list(zip(self.facts[relation], self._origins[relation], strict=True))
            self._indexes[relation] = dict(reversed(pairs))
        origin = self._indexes[relation].get(row)
        return None if origin is None else locate(origin)

    def lasting(self, subject: object, column: Column, value: Value) -> Value:
        """A line is known by what it holds, since a blank one above it changes its number."""
        if column.name != "line" or not (isinstance(subject, int) and isinstance(value, int)):
            return value
        line = self._files[subject]._lines.get(value)
        return value if line is None else json.dumps(line.read(), sort_keys=True)


class _WholeFile(Document):
    def reread(self) -> Any:
        return None

    def _outline(self) -> None:
        return None

    def locate(self, keys: Sequence[Key] = (), *, at_key: bool = False) -> Location:
        return Location(self.path)
