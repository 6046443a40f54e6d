"""Counts what the rules found: by loop, by rule, and by what findings have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...analysis.rulebook import PLACEHOLDER, FindingKind
from ...analysis.wording import fill
from ...datalog.model import Model
from ...datalog.sql import quote
from ...datalog.syntax import Variable
from ...packs.pulse.traces.places import Places
from ...results.audit import AuditedLoop, Deviation, EventCounts, OpenItem, TraceCounts
from ...results.findings import Subject

SUMMARY_RELATIONS = ("tally", "loop_tally", "open", "unexercised_phase", "unexercised_edge")

_SIGNALS = "status IN ('published', 'stored')"
_EVENT_COUNTS = f"""
SELECT
    coalesce(sum(events) FILTER (NOT {_SIGNALS}), 0),
    coalesce(sum(events) FILTER ({_SIGNALS}), 0)
FROM activity_row
"""


class Standing(NamedTuple):
    """The findings of one relation about events, less those that are suppressed."""

    relation: str
    kind: FindingKind
    table: str


class Summary:
    """Works in two steps, like Placer: `events` are those whose places the rest needs."""

    def __init__(
        self,
        model: Model,
        standing: Iterable[Standing],
        other_counts: Mapping[int, Counter[str]],
        limit: int | None,
    ) -> None:
        """`other_counts` has each subject's findings that are not about events."""
        self._model = model
        self._counts = defaultdict(Counter, other_counts)
        self._groups: list[tuple[FindingKind, int, str, int, int]] = []
        for each in sorted(standing):
            for subject, count in self._grouped(each.table, ["#1"], "count(*)"):
                self._counts[subject][each.kind.rule] += count
            self._add_groups(each, limit)
        self._open = []
        if model.size("open"):
            keys = ["subject", "test", "reason", "about"]
            self._open = sorted(self._grouped(model.table("open"), keys, "count(*), min(event)"))
        self.events = {row[-1] for row in (*self._groups, *self._open)}

    def traces(self) -> TraceCounts:
        return _trace_counts(self._model.rows("tally"))

    def deviations(self, places: Places, subjects: Mapping[int, Subject]) -> list[Deviation]:
        """Errors before warnings, and the commonest first."""
        deviations = [
            Deviation(
                test=kind.test,
                rule=kind.rule,
                severity=kind.severity,
                subject=subjects[subject].id,
                version=subjects[subject].version,
                pattern=pattern,
                count=count,
                first=places.locate(first),
            )
            for kind, subject, pattern, count, first in self._groups
        ]
        return sorted(
            deviations,
            key=lambda d: (d.severity, -d.count, d.test, d.rule, d.subject or "", d.pattern),
        )

    def loops(self, places: Places, subjects: Mapping[int, Subject]) -> list[AuditedLoop]:
        tallies, phases, edges = (
            _by_subject(self._model.rows(relation))
            for relation in ("loop_tally", "unexercised_phase", "unexercised_edge")
        )
        open_items, strays = _by_subject(self._open), _by_subject(self._model.rows("stray"))
        query = (
            f"SELECT subject, sum(events) FROM {self._model.table('belongs')} "
            "JOIN activity_row USING (activity) GROUP BY subject"
        )
        events = dict(self._model.store.run(query))
        return [
            AuditedLoop(
                **vars(subject),
                has_manifest=number not in strays,
                events=events.get(number, 0),
                traces=_trace_counts(tallies[number]),
                counts=dict(sorted((+self._counts[number]).items())),
                pending=tuple(
                    OpenItem(test, reason, about, count, places.locate(first))
                    for test, reason, about, count, first in open_items[number]
                ),
                unexercised_phases=tuple(phase for _, phase in phases[number]),
                unexercised_edges=tuple(edges[number]),
            )
            for number, subject in subjects.items()
            if subject.kind == "loop"
        ]

    def _add_groups(self, standing: Standing, limit: int | None) -> None:
        relation, kind, table = standing
        head = self._model.program.rules_for(relation)[0].head.terms
        variables = PLACEHOLDER.findall(kind.group)
        keys = ["#1", *(f"#{head.index(Variable(name)) + 1}" for name in variables)]
        ordering = "ORDER BY size DESC, first" + (f" LIMIT {limit}" if limit else "")
        totals = "count(*) AS size, min(#2) AS first"
        for subject, *values, count, first in self._grouped(table, keys, totals, ordering):
            # The phase of a signal may be unknown, and then so is the end of "X from PHASE".
            pattern = fill(kind.group, dict(zip(variables, values, strict=True)))
            pattern = pattern.removesuffix(" from ").removesuffix(" at ")
            self._groups.append((kind, subject, pattern, count, first))

    def _grouped(self, table: str, keys: list[str], totals: str, rest: str = "") -> list[Any]:
        columns = ", ".join(key if key.startswith("#") else quote(key) for key in keys)
        query = f"SELECT {columns}, {totals} FROM {table} GROUP BY ALL"
        return self._model.store.run(f"FROM ({query}) {rest}")


def event_counts(model: Model, dropped: Mapping[str, int], unreadable: int) -> EventCounts:
    [(phase_events, signals)] = model.store.run(_EVENT_COUNTS)
    repeated, superseded, foreign = (
        dropped.get(why, 0) for why in ("repeated", "superseded", "foreign")
    )
    return EventCounts(phase_events, signals, repeated, superseded, foreign, unreadable)


def _trace_counts(rows: Iterable[Any]) -> TraceCounts:
    counts = Counter[str](dict(rows))
    total, deviating, unchecked = counts["total"], counts["deviating"], counts["unchecked"]
    return TraceCounts(total, total - deviating - unchecked, deviating, unchecked, counts["open"])


def _by_subject(rows: Iterable[Any]) -> dict[int, list[Any]]:
    grouped = defaultdict(list)
    for subject, *rest in rows:
        grouped[subject].append(tuple(rest))
    return grouped
