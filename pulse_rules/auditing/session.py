"""One audit, from its inputs to a model of the rules, and from there to a report."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from ..audit_results import AuditReport
from ..checking.check import count_findings, is_ok
from ..checking.findings import build_findings, input_findings
from ..checking.own_rules import own_kinds
from ..checking.rulebook import FindingKind, Rulebook
from ..checking.subjects import SUBJECT_RELATIONS, collect_subjects
from ..checking.views import Stray
from ..datalog.engines import Engine, evaluate
from ..datalog.model import Prepared
from ..datalog.proofs import Fact
from ..errors import InputError, UsageError
from ..lowering.corpus import Corpus
from ..lowering.documents import Entry
from ..packs.pack import reading_order
from ..results import Finding
from ..traces.bad_records import as_error, find_bad_records
from ..traces.intake import Intake
from ..traces.lower import lower_events, relations_made
from ..traces.payloads import lower_payload_faults
from ..traces.places import Places
from ..traces.sources import Sources
from .drafts import Draft, drafts_of
from .findings import Placer
from .options import Clock, rfc3339
from .summary import SUMMARY_RELATIONS, Summary, event_counts
from .views import EventView
from .workspace import Workspace

Progress: TypeAlias = Callable[[str, int, int], object]
"""Called with the stage (`reading`, `checking` or `writing`), the work done, and all of it."""

_LOGGED_LOOPS = "SELECT loop, loop_id, version, min(first) FROM activity_row GROUP BY ALL"


class Session:
    def __init__(
        self,
        sources: Sources,
        corpus: Corpus,
        clock: Clock,
        rulebook: Rulebook,
        workspace: Workspace,
        engine: Engine,
        progress: Progress | None = None,
        *,
        events_only: bool = True,
    ) -> None:
        """Without `events_only`, the model also decides all that `check` does."""
        self._corpus, self._rulebook, self._progress = corpus, rulebook, progress or _silent
        self._sources, store = sources, workspace.store
        self._add_stored_manifests()
        corpus.finish()

        self._intake = Intake(store, self._sources.containers)
        loop_ids = {entry.id for entry in corpus.entries.values() if entry.kind == "loop"}
        self._lowered = lower_events(
            store,
            self._intake,
            only_loop=loop_ids.pop() if len(loop_ids) == 1 else None,
            token_names={*corpus.registry.tokens, *self._tokens_of_manifests()},
            report_bytes=lambda done, total: self._progress("reading", done, total),
        )
        lower_payload_faults(store, corpus.registry.tokens)

        workspace.fit_to(self._lowered.events)
        self._now = clock.now(self._lowered.latest)
        settings: dict[str, list[tuple[int, ...]]] = {
            "auditing": [()],
            "events_only": [()] * events_only,
            "partial": [()] * clock.is_partial,
            "now": [] if self._now is None else [(self._now,)],
            "run_timeout": [(clock.run_timeout,)],
        }
        prepared = Prepared(store, relations_made())
        self.model = evaluate(
            rulebook.program, {**corpus.facts, **settings}, engine, None, prepared
        )

    def violations(self) -> Iterator[Draft]:
        """Every error of ours that is about an event."""
        kinds = self._rulebook.kinds.items()
        relations = [name for name, k in kinds if k.is_about_event and k.severity == "error"]
        total = sum(map(self.model.size, relations))
        for done, draft in enumerate(
            chain.from_iterable(self._drafts(r, None) for r in relations), 1
        ):
            self._progress("writing", done, total)
            yield draft

    def report(self, limit: int | None, explain: bool, strict: bool) -> AuditReport:
        model, corpus, errors = self.model, self._corpus, self._file_errors()
        # Lints are about how a loop is designed, and are `check`'s business.
        known = {**self._rulebook.kinds, **own_kinds(self._rulebook, model, "traces")}
        kinds = {
            name: kind
            for name, kind in known.items()
            if kind.is_about_event or kind.severity == "error" or kind.needs
        }
        wanted = [*kinds, *SUBJECT_RELATIONS, *SUMMARY_RELATIONS]
        model.prepare(wanted, lambda done: self._progress("checking", done, len(wanted)))
        bad_counts, bad_records = find_bad_records(model.store, limit)
        events = event_counts(model, self._lowered.dropped, bad_counts.total())
        if not (events.phase_events or events.signals or errors or bad_records):
            raise self._nothing_to_audit(events.foreign)

        summary = Summary(model, kinds, limit)
        more_events = {*summary.events, *(bad.event for bad in bad_records)}
        findings, places = self._findings(kinds, limit, explain, more_events)
        findings += input_findings([*errors, *(as_error(b, places) for b in bad_records)], limit)
        subjects = collect_subjects(model, corpus, self._strays)
        counts = count_findings(kinds, model, errors) + bad_counts
        return AuditReport(
            ok=is_ok(findings, strict),
            subjects=tuple(summary.loops(places, subjects)),
            counts=dict(sorted(counts.items())),
            findings=tuple(sorted(findings, key=reading_order)),
            passed_over=corpus.passed_over + self._sources.passed_over,
            now=None if self._now is None else rfc3339(self._now),
            events=events,
            traces=summary.traces(),
            deviations=tuple(summary.deviations(places, subjects)),
            unread_fields=self._lowered.unknown_fields,
        )

    def findings(self, kinds: Mapping[str, FindingKind]) -> list[Finding]:
        """All of these kinds."""
        return self._findings(kinds, None, False, ())[0]

    def input_errors(self) -> list[InputError]:
        _, bad_records = find_bad_records(self.model.store, None)
        places = Places(self._intake, (bad.event for bad in bad_records))
        return [*self._file_errors(), *(as_error(bad, places) for bad in bad_records)]

    def view_of(self, facts: Iterable[Fact], more_events: Iterable[int] = ()) -> EventView:
        view = EventView(facts, self.model, self._corpus, self._logged_loops)
        view.places = Places(self._intake, {*view.events, *more_events})
        return view

    def _findings(
        self,
        kinds: Mapping[str, FindingKind],
        limit: int | None,
        explain: bool,
        more_events: Iterable[int],
    ) -> tuple[list[Finding], Places]:
        model, rulebook = self.model, self._rulebook
        about_events = [name for name, kind in kinds.items() if kind.is_about_event]
        drafts = [draft for name in about_events for draft in self._drafts(name, limit)]
        placer = Placer(drafts, model, explain)
        view = self.view_of(placer.facts, more_events)
        others = (name for name in kinds if name not in about_events)
        facts = [Fact(name, row) for name in others for row in model.rows(name, limit)]
        findings = build_findings(facts, rulebook, model, self._corpus, explain, self.view_of)
        return [*findings, *placer.findings(view)], view.places

    def _file_errors(self) -> list[InputError]:
        containers = (each.errors for each in self._sources.containers)
        return [*self._corpus.errors, *self._sources.errors, *chain.from_iterable(containers)]

    def _drafts(self, relation: str, limit: int | None) -> Iterator[Draft]:
        return drafts_of(relation, self._rulebook, self.model, self._names, limit)

    @cached_property
    def _names(self) -> dict[int, str]:
        subjects: dict[int, Entry | Stray] = {**self._corpus.entries, **self._strays}
        return {number: subject.name for number, subject in subjects.items()}

    def _add_stored_manifests(self) -> None:
        """A manifest that the user gave stands in for a database's own copy of that version."""
        known = {(entry.id, entry.version) for entry in self._corpus.entries.values()}
        wanted = []
        for target in self._sources.manifests:
            if not isinstance(target, InputError) and isinstance(fields := target.value, dict):
                if (identity := (str(fields.get("loop_id")), str(fields.get("version")))) in known:
                    continue
                known.add(identity)
            wanted.append(target)
        self._corpus.add(wanted)

    def _tokens_of_manifests(self) -> Iterator[str]:
        for relation, column in (("emits", 2), ("takes", 2), ("connection", 3)):
            yield from (row[column] for row in self._corpus.facts.get(relation, ()))

    @cached_property
    def _strays(self) -> dict[int, Stray]:
        strays = set(self.model.rows("stray"))
        return {n: loop for n, loop in sorted(self._logged_loops.items()) if (n,) in strays}

    @cached_property
    def _logged_loops(self) -> dict[int, Stray]:
        """Each loop as events spell it, whether or not it has a manifest."""
        rows = self.model.store.run(_LOGGED_LOOPS)
        return {
            number: Stray(loop_id or None, version or None, self._intake.container_of(first).path)
            for number, loop_id, version, first in rows
        }

    def _nothing_to_audit(self, foreign: int) -> UsageError:
        others = {"events of other systems": foreign, "other files": self._sources.passed_over}
        notes = "".join(
            f" ({what} passed over: {count})" for what, count in others.items() if count
        )
        return UsageError(f"nothing to audit: found no event{notes}")


def _silent(stage: str, done: int, total: int) -> None:
    pass
