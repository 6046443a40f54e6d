"""Sorts a mixture of inputs into documents and traces."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from ...errors import InputError
from ...reading import limits
from ...reading.discovery import Found, Search, TraceFile
from ...reading.documents import unreadable
from ...reading.file_kinds import KEYS_OF_EVENTS, YAML_SUFFIXES, Holds, Named, holds
from ...reading.inputs import Input, Target, flatten
from ...reading.scratch import Scratch
from ...reading.source import Source
from ...reading.streams import Stream
from ...results.findings import Location
from ...storing.stored import Stored

_NO_DOCUMENT = (Holds.SQLITE, Holds.DUCKDB, Holds.PARQUET, Holds.EVENTS)


@dataclass
class Gathered:
    documents: list[Target | Mapping[str, Any]] = field(default_factory=list)
    traces: list[TraceFile] = field(default_factory=list)
    events: list[Mapping[str, Any]] = field(default_factory=list)

    def add_stored(self, stored: Stored) -> None:
        """A file that is here already stands in for its stored copy."""
        self.documents += stored.documents
        given = {os.path.realpath(each.found.path) for each in self.traces}
        self.traces += (t for t in stored.traces if os.path.realpath(t.found.path) not in given)


def gather(inputs: Input, scratch: Scratch, skipped: Iterable[str] = ()) -> Gathered:
    search, gathered, given = Search(_may_be_input), Gathered(), list(flatten(inputs))
    for path in skipped:
        search.claim(path)
    for each in given:
        if isinstance(each, str):
            search.expect(each)
    for each in given:
        for found in search.expand(each) if isinstance(each, str) else [each]:
            target = _sorted(found, scratch) if isinstance(found, Found) else found
            if isinstance(target, TraceFile):
                gathered.traces.append(target)
            elif isinstance(target, Mapping) and _is_event(target):
                gathered.events.append(target)
            else:
                gathered.documents.append(target)
    return gathered


def _may_be_input(name: str) -> bool:
    return (Named.DOCUMENTS.fits(name) or Named.EVENTS.fits(name)) and not Named.CASES.fits(name)


def _is_event(value: Mapping[str, Any]) -> bool:
    return "phases" not in value and not KEYS_OF_EVENTS.isdisjoint(value)


def _sorted(found: Found, scratch: Scratch) -> Target | TraceFile:
    """By the file's contents and failing that by its name."""
    name = os.path.basename(found.path)
    if Named.RULES.fits(name):
        location = Location(found.path)
        return InputError(
            "unreadable-file", "this is a rule file", location, "pass it with --rules"
        )
    if name.lower().endswith(YAML_SUFFIXES):
        return found
    try:
        with closing(Stream(found.path, scratch.file)) as stream:
            # `Sources` says what to do with a database of ours.
            is_trace = holds(stream.head()) in _NO_DOCUMENT or (
                Named.EVENTS.fits(name) and not Named.DOCUMENTS.fits(name)
            )
            if not stream.is_pipe:
                return TraceFile(found) if is_trace else found
            if is_trace:
                return TraceFile(found, stream.name, stream.drained())
            data = stream.head(limits.DOCUMENT_BYTES.most + 1)
    except (OSError, ValueError) as error:
        return unreadable(found.path, error)
    if len(data) > limits.DOCUMENT_BYTES.most:
        return limits.DOCUMENT_BYTES.exceeded(Location(stream.name))
    return found._replace(source=Source(stream.name, data))
