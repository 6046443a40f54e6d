"""Reads each subject's verdicts out of the model."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..datalog.model import Model
from ..datalog.syntax import Row
from ..results.findings import Status, Subject
from .evidence import Entry, Shape
from .views import UnknownLoop

_Verdicts = tuple[tuple[str, Status, str], ...]

_SHAPELESS = Shape()


def collect_subjects(
    model: Model,
    entries: Mapping[int, Entry | UnknownLoop],
    shapes: Mapping[int, Shape],
    statuses: str,
) -> dict[int, Subject]:
    """By document number. `statuses` is the relation that says how each test ended."""
    verdicts = per_document(model, statuses, entries)
    return {
        number: Subject(
            kind=entry.kind,
            id=entry.id,
            version=entry.version,
            path=entry.path,
            degraded_checks=shape.is_degraded,
            tests=dict(_statuses(verdicts[number])),
            reasons=dict(_reasons(verdicts[number])),
            automaton=shape.automaton,
            _number=number,
        )
        for number, entry in entries.items()
        for shape in [shapes.get(number, _SHAPELESS)]
    }


def per_document(model: Model, relation: str, documents: Iterable[int]) -> dict[int, Any]:
    """Each document's rows of a relation, sorted, without their first column."""
    rows: dict[int, list[Row]] = {document: [] for document in documents}
    for rest, members in sorted(model.index(relation).items()):
        for document in members:
            rows[document].append(rest)
    return {document: tuple(its_rows) for document, its_rows in rows.items()}


# Most of a corpus shares a few combinations of verdicts.
@lru_cache(maxsize=1024)
def _statuses(verdicts: _Verdicts) -> dict[str, Status]:
    return {test: status for test, status, _ in verdicts}


@lru_cache(maxsize=1024)
def _reasons(verdicts: _Verdicts) -> dict[str, str]:
    given = groupby((verdict for verdict in verdicts if verdict[2]), key=itemgetter(0))
    return {test: "; ".join(reason for _, _, reason in group) for test, group in given}
