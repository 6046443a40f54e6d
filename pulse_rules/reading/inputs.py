"""Everything that a user passed in, as a stream of classified documents."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from ..errors import InputError
from .discovery import Found, Search
from .documents import Kind, kind_of, read_file, read_value
from .source import Document

Input: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | Iterable["Input"]
"""A file, a folder, a glob, a document as a dict, or a list of these."""


class Item(NamedTuple):
    kind: Kind
    document: Document
    value: Any


class Reader:
    """Reads each file once, however many times and ways it is named."""

    def __init__(self) -> None:
        self._search = Search()
        self._values = 0
        self.passed_over = 0

    def read(self, inputs: Input) -> Iterator[Item | InputError]:
        """One unreadable file is yielded as an error, and does not stop the others."""
        flat = list(_flatten(inputs))
        for each in flat:
            if isinstance(each, str):
                self._search.expect(each)
        for each in flat:
            for found in self._search.expand(each) if isinstance(each, str) else [each]:
                try:
                    if isinstance(found, InputError):
                        yield found
                    else:
                        yield from self._items(found)
                except InputError as error:
                    yield error

    def _items(self, found: Found | Mapping[str, Any]) -> Iterator[Item | InputError]:
        if isinstance(found, Found):
            documents, insist = read_file(found.path), found.insist
        else:
            self._values += 1
            documents, insist = [read_value(found, f"<document {self._values}>")], True
        kinds = [kind_of(parsed.value, insist=insist) for parsed in documents]
        self.passed_over += not any(kinds)
        for kind, (document, value, flaw) in zip(kinds, documents, strict=True):
            if kind is not None:
                yield flaw or Item(kind, document, value)


def _flatten(inputs: Input) -> Iterator[str | Mapping[str, Any]]:
    if isinstance(inputs, str | os.PathLike):
        yield os.fspath(inputs)
    elif isinstance(inputs, Mapping):
        yield inputs
    elif isinstance(inputs, Iterable) and not isinstance(inputs, bytes):
        for each in inputs:
            yield from _flatten(each)
    else:
        raise TypeError(f"expected a path, a dict or a list of them, not {type(inputs).__name__}")
