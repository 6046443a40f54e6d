"""Input facts, each with the place where it was written."""

from collections import defaultdict
from typing import Any, TypeAlias

from ..datalog.packed import PackedRows

Facts: TypeAlias = defaultdict[str, list[tuple[Any, ...]]]
"""Rows by relation. Each row is a fact's values followed by its Origin."""


def discard(facts: Facts, document: int) -> None:
    """Take back the facts of the document that was lowered last."""
    for rows in facts.values():
        while rows and rows[-1][0] == document:
            rows.pop()


def pack(facts: Facts, packed: dict[str, PackedRows]) -> None:
    """Move facts into their packed form, which has no origins."""
    for relation, rows in facts.items():
        if rows:
            if relation not in packed:
                packed[relation] = PackedRows(width=len(rows[0]) - 1)
            packed[relation].extend(rows)
            rows.clear()
