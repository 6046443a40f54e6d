"""Reads each document's verdicts and phase graph out of the model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any

from ..datalog.model import Model
from ..datalog.syntax import Row
from ..packs.interface import Pack
from ..packs.pulse.lowering.documents import Entry
from ..results.automaton import Automaton
from ..results.findings import Finding, Status, Subject
from .evidence import Evidence
from .views import UnknownLoop

_Verdicts = tuple[tuple[str, Status, str], ...]

SUBJECT_RELATIONS = ("automaton", "examined", "pending", "skipped")
"""What `collect_subjects` needs that can be computed before the findings are known."""


def collect_subjects(
    model: Model,
    corpus: Evidence,
    strays: Mapping[int, UnknownLoop] | None = None,
    statuses: str = "verdict",
) -> dict[int, Subject]:
    """By document number. `statuses` is the relation that says how each test ended."""
    entries: Mapping[int, Entry | UnknownLoop] = {**corpus.entries, **(strays or {})}
    automata = _automata(model, corpus)
    verdicts = _per_document(model, statuses, entries)
    degraded = set(model.index("degraded").get((), ()))
    return {
        number: Subject(
            kind=entry.kind,
            id=entry.id,
            version=entry.version,
            path=entry.path,
            degraded_checks=number in degraded,
            tests=dict(_statuses(verdicts[number])),
            reasons=dict(_reasons(verdicts[number])),
            automaton=automata.get(number),
            _number=number,
        )
        for number, entry in entries.items()
    }


def with_conclusions(
    subjects: Mapping[int, Subject], pack: Pack, model: Model, findings: Iterable[Finding]
) -> Iterator[Subject]:
    by_subject = defaultdict(list)
    for finding in findings:
        by_subject[finding.subject].append(finding)

    @cache
    def grouped(relation: str) -> dict[object, list[Row]]:
        groups = groupby(model.rows(relation), key=itemgetter(0))
        return {number: [row[1:] for row in rows] for number, rows in groups}

    def rows_of(number: int, relation: str) -> list[Row]:
        return grouped(relation).get(number, [])

    for number, subject in subjects.items():
        details, notes = pack.conclude(partial(rows_of, number), by_subject.get(subject.id, ()))
        yield (
            replace(subject, details=details, _notes=tuple(notes)) if details or notes else subject
        )


def _automata(model: Model, corpus: Evidence) -> dict[int, Automaton]:
    phases: dict[int, dict[str, str]] = {m: {} for m in model.index("wired").get((), ())}
    for m, _, name, kind in corpus.facts.get("phase", ()) if phases else ():
        if m in phases:
            phases[m][name] = kind
    shapes = _per_document(model, "automaton", phases)
    return {m: Automaton(kinds, shapes[m]) for m, kinds in phases.items()}


def _per_document(model: Model, relation: str, documents: Iterable[int]) -> dict[int, Any]:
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
