"""From an audit's model to its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...analysis.findings import count_findings, input_findings
from ...analysis.options import ReportOptions
from ...analysis.own_rules import own_kinds
from ...analysis.rulebook import FindingKind
from ...analysis.subjects import SUBJECT_RELATIONS, collect_subjects
from ...analysis.suppression import Candidate, InputKind, Suppressor
from ...analysis.views import number_of
from ...datalog.sql import quote
from ...errors import UsageError
from ...packs.interface import reading_order
from ...packs.pulse.traces.bad_records import BadRecord, as_error, find_bad_records
from ...packs.pulse.traces.clock import rfc3339
from ...packs.pulse.traces.drafts import Draft
from ...packs.pulse.traces.evidence import Session
from ...packs.pulse.traces.places import Places
from ...packs.pulse.traces.placing import Placer
from ...packs.pulse.traces.timeline import timeline_of
from ...results.audit import AuditReport
from ...results.findings import Finding, Suppression
from ...results.illustration import Timeline
from .summary import SUMMARY_RELATIONS, Standing, Summary, event_counts


class Reporter:
    def __init__(self, session: Session, terms: ReportOptions) -> None:
        self._session, self._model, self._terms = session, session.model, terms
        self._suppressor = Suppressor("audit", session.rulebook, terms)
        # Lints are about how a loop is designed, and are `check`'s business.
        known = {**session.rulebook.kinds, **own_kinds(session.rulebook, session.model, "traces")}
        self._kinds = {
            name: kind
            for name, kind in known.items()
            if kind.is_about_event or kind.severity == "error" or kind.needs
        }
        self._standing: list[Standing] = []

    def report(self) -> AuditReport:
        session, model, suppressor, terms = (
            self._session,
            self._model,
            self._suppressor,
            self._terms,
        )
        wanted = [*self._kinds, *SUBJECT_RELATIONS, *SUMMARY_RELATIONS]
        model.prepare(wanted, lambda done: session.progress("checking", done, len(wanted)))
        errors, (bad_counts, bad_records) = session.file_errors(), self._bad_records()
        events = event_counts(model, session.lowered.dropped, bad_counts.total())
        if not (events.phase_events or events.signals or errors or bad_counts):
            raise self._nothing_to_audit(events.foreign)

        about_events = {name: kind for name, kind in self._kinds.items() if kind.is_about_event}
        shown = [pair for name, kind in about_events.items() for pair in self._shown(name, kind)]
        others, their_counts = self._other_findings()
        summary = Summary(model, self._standing, their_counts, terms.limit)
        placer = Placer([draft for draft, _ in shown], model, terms.explain, terms.illustrate)
        more_events = {*summary.events, *placer.events, *(bad.event for bad, _ in bad_records)}
        view = session.view_of(placer.facts, more_events)
        findings = [
            *others,
            *map(suppressor.dressed, placer.findings(view), (fate for _, fate in shown)),
            *suppressor.sift_errors(errors),
            *(_unread(bad, fate, view.places) for bad, fate in bad_records),
        ]
        subjects = collect_subjects(
            model, session.corpus, session.strays, suppressor.rule_on(model)
        )
        counts = count_findings(self._kinds, model, errors) + bad_counts
        logs = [container.path for container in session.sources.containers]
        loops = summary.loops(view.places, subjects)
        if not (events.phase_events or events.signals) and all(f.suppression for f in findings):
            raise self._nothing_to_audit(events.foreign)
        return AuditReport(
            passed_over=session.corpus.passed_over + session.sources.passed_over,
            now=None if session.now is None else rfc3339(session.now),
            events=events,
            traces=summary.traces(),
            deviations=tuple(summary.deviations(view.places, subjects)),
            unread_fields=session.lowered.unknown_fields,
            **suppressor.finish(findings, counts, loops, logs, session.corpus, reading_order),
        )

    def timeline(self) -> Timeline | None:
        """Call `report` first."""
        errors = {s.table: s.kind.test for s in self._standing if s.kind.severity == "error"}
        return timeline_of(self._model.store, errors)

    def _shown(self, relation: str, kind: FindingKind) -> list[tuple[Draft, Suppression | None]]:
        """Also notes the table of those that stand."""
        session, model, suppressor = self._session, self._model, self._suppressor
        if not model.size(relation):
            return []
        table, shown = model.table(relation), []
        if suppressor.is_choosy(kind):
            drafts = list(session.drafts(relation, None))
            fates = suppressor.sift(kind, list(map(self._candidate, drafts)))
            standing = [d.fact.row for d, fate in zip(drafts, fates, strict=True) if fate is None]
            copy = model.program.relations[relation]._replace(name=f"{relation}#standing")
            model.store.load(copy, standing)
            table, shown = quote(copy.name), suppressor.shown(drafts, fates)
        elif suppressor.stands(kind, self._by_subject(table) if suppressor.is_active else {}):
            shown += ((draft, None) for draft in session.drafts(relation, self._terms.limit))
        else:
            return []
        configured = kind._replace(severity=suppressor.severity_of(kind))
        self._standing.append(Standing(relation, configured, table))
        return shown

    def _candidate(self, draft: Draft) -> Candidate:
        number = number_of(draft.fact.row[0])
        paths = (self._session.file_of(draft.number), self._session.subjects[number].path)
        # A loop with no manifest has a log as its path, and this event may be in another.
        known = paths[:1] if number in self._session.strays else paths
        return Candidate(number, known, draft.fingerprint, draft.wording.message)

    def _by_subject(self, table: str) -> dict[int, int]:
        return dict(self._model.store.run(f"SELECT #1, count(*) FROM {table} GROUP BY ALL"))

    def _other_findings(self) -> tuple[list[Finding], dict[int, Counter[str]]]:
        """The manifests' own failures, and how many of each rule stand for each subject."""
        session, suppressor = self._session, self._suppressor
        kinds = {name: kind for name, kind in self._kinds.items() if not kind.is_about_event}
        built = session.other_findings(kinds, suppressor.rows_wanted, self._terms.explain)
        findings = suppressor.sift_findings(built, lambda number: session.subjects[number].path)
        counts = defaultdict[int, Counter[str]](Counter)
        for relation, kind in kinds.items():
            if self._model.size(relation):
                for number, count in self._by_subject(self._model.table(relation)).items():
                    counts[number][kind.rule] += count - suppressor.suppressed_in(number, kind.rule)
        return findings, counts

    def _bad_records(self) -> tuple[Counter[str], list[tuple[BadRecord, Suppression | None]]]:
        suppressor = self._suppressor
        limit = None if suppressor.is_choosy(InputKind("")) else self._terms.limit
        counts, records = find_bad_records(self._model.store, limit)
        return counts, [pair for rule in counts for pair in self._sifted(rule, records)]

    def _sifted(
        self, rule: str, records: list[BadRecord]
    ) -> Iterator[tuple[BadRecord, Suppression | None]]:
        alike = [bad for bad in records if bad.rule == rule]
        candidates = [Candidate(None, (self._session.file_of(bad.event),)) for bad in alike]
        yield from self._suppressor.shown(alike, self._suppressor.sift(InputKind(rule), candidates))

    def _nothing_to_audit(self, foreign: int) -> UsageError:
        passed_over = self._session.sources.passed_over
        others = {"events of other systems": foreign, "other files": passed_over}
        notes = "".join(f" ({what} passed over: {n})" for what, n in others.items() if n)
        return UsageError(f"nothing to audit: found no event{notes}")


def _unread(bad: BadRecord, fate: Suppression | None, places: Places) -> Finding:
    [finding] = input_findings([as_error(bad, places)], None)
    return replace(finding, suppression=fate)
