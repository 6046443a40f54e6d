"""One audit, from its inputs to a model of the rules, and from there to a report."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeAlias

from ..audit_results import AuditReport
from ..checking.check import count_findings, is_ok, reading_order
from ..checking.findings import build_findings, input_findings
from ..checking.rulebook import Rulebook
from ..checking.subjects import SUBJECT_RELATIONS, Stray, collect_subjects
from ..datalog.engines import Engine, evaluate
from ..datalog.model import Prepared
from ..datalog.proofs import Fact
from ..errors import InputError, UsageError
from ..lowering.corpus import Corpus
from ..results import full_name
from ..traces.bad_records import as_error, find_bad_records
from ..traces.intake import Intake
from ..traces.lower import lower_events, relations_made
from ..traces.payloads import lower_payload_faults
from ..traces.places import Places
from ..traces.sources import Sources, Traces
from .drafts import Draft, drafts_of
from .findings import Placer
from .options import Clock, rfc3339
from .summary import SUMMARY_RELATIONS, Summary, event_counts
from .workspace import Workspace

Progress: TypeAlias = Callable[[str, int, int], object]
"""Called with the stage (`reading`, `checking` or `writing`), the work done, and all of it."""

_STRAYS = """
SELECT loop, loop_id, version, min(first) FROM activity_row SEMI JOIN {stray} USING (loop)
GROUP BY ALL ORDER BY loop
"""


class Session:
    def __init__(
        self,
        traces: Traces,
        corpus: Corpus,
        clock: Clock,
        rulebook: Rulebook,
        workspace: Workspace,
        engine: Engine,
        progress: Progress,
    ) -> None:
        self._corpus, self._rulebook, self._progress = corpus, rulebook, progress
        store = workspace.store
        self.sources = Sources(store, workspace.scratch_file, workspace.cleanup)
        self.sources.add(traces)
        self._add_stored_manifests()
        corpus.finish()

        self._intake = Intake(store, self.sources.containers)
        loop_ids = {entry.id for entry in corpus.entries.values() if entry.kind == "loop"}
        self._lowered = lower_events(
            store,
            self._intake,
            only_loop=loop_ids.pop() if len(loop_ids) == 1 else None,
            token_names={*corpus.registry.tokens, *self._tokens_of_manifests()},
            report_bytes=lambda done, total: progress("reading", done, total),
        )
        lower_payload_faults(store, corpus.registry.tokens)

        workspace.fit_to(self._lowered.events)
        self._now = clock.now(self._lowered.latest)
        settings: dict[str, list[tuple[int, ...]]] = {
            "auditing": [()],
            "partial": [()] * clock.is_partial,
            "now": [] if self._now is None else [(self._now,)],
            "run_timeout": [(clock.run_timeout,)],
        }
        prepared = Prepared(store, relations_made())
        self._model = evaluate(
            rulebook.program, {**corpus.facts, **settings}, engine, None, prepared
        )
        # Lints are about how a loop is designed, and are `check`'s business.
        self._kinds = {
            name: kind
            for name, kind in rulebook.kinds.items()
            if kind.is_about_event or kind.severity == "error"
        }
        wanted = [*self._kinds, *SUBJECT_RELATIONS, *SUMMARY_RELATIONS]
        self._model.prepare(wanted, lambda done: progress("checking", done, len(wanted)))
        self._strays = self._find_strays()
        self._names = {number: entry.name for number, entry in corpus.entries.items()}
        self._names |= {number: _name_of(stray) for number, stray in self._strays.items()}

    def violations(self) -> Iterator[Draft]:
        """Every error that is about an event."""
        kinds = self._kinds.items()
        relations = [name for name, k in kinds if k.is_about_event and k.severity == "error"]
        total = sum(map(self._model.size, relations))
        for done, draft in enumerate(
            chain.from_iterable(self._drafts(r, None) for r in relations), 1
        ):
            self._progress("writing", done, total)
            yield draft

    def report(self, limit: int | None, explain: bool, strict: bool) -> AuditReport:
        model, corpus = self._model, self._corpus
        containers = (each.errors for each in self.sources.containers)
        errors = [*corpus.errors, *self.sources.errors, *chain.from_iterable(containers)]
        bad_counts, bad_records = find_bad_records(model.store, limit)
        events = event_counts(model, self._lowered.dropped, bad_counts.total())
        if not (events.phase_events or events.signals or errors or bad_records):
            raise self._nothing_to_audit(events.foreign)

        about_events = [name for name, kind in self._kinds.items() if kind.is_about_event]
        drafts = [draft for name in about_events for draft in self._drafts(name, limit)]
        placer = Placer(drafts, model, corpus, self._names, explain)
        summary = Summary(model, self._kinds, limit)
        bad_events = (bad.event for bad in bad_records)
        places = Places(self._intake, {*placer.events, *summary.events, *bad_events})

        subjects = collect_subjects(model, corpus, self._strays)
        about_manifests = [name for name in self._kinds if name not in about_events]
        facts = [Fact(name, row) for name in about_manifests for row in model.rows(name, limit)]
        findings = [
            *input_findings([*errors, *(as_error(bad, places) for bad in bad_records)], limit),
            *build_findings(facts, self._rulebook, model, corpus, explain),
            *placer.findings(places, {number: each.id for number, each in subjects.items()}),
        ]
        counts = count_findings(self._kinds, model, errors) + bad_counts
        return AuditReport(
            ok=is_ok(findings, strict),
            subjects=tuple(summary.loops(places, subjects)),
            counts=dict(sorted(counts.items())),
            findings=tuple(sorted(findings, key=reading_order)),
            passed_over=corpus.passed_over + self.sources.passed_over,
            now=None if self._now is None else rfc3339(self._now),
            events=events,
            traces=summary.traces(),
            deviations=tuple(summary.deviations(places, subjects)),
            unread_fields=self._lowered.unknown_fields,
        )

    def _drafts(self, relation: str, limit: int | None) -> Iterator[Draft]:
        return drafts_of(relation, self._rulebook, self._model, self._names, limit)

    def _add_stored_manifests(self) -> None:
        """A manifest that the user gave stands in for a database's own copy of that version."""
        known = {(entry.id, entry.version) for entry in self._corpus.entries.values()}
        wanted = []
        for target in self.sources.manifests:
            if not isinstance(target, InputError) and isinstance(fields := target.value, dict):
                if (identity := (str(fields.get("loop_id")), str(fields.get("version")))) in known:
                    continue
                known.add(identity)
            wanted.append(target)
        self._corpus.add(wanted)

    def _tokens_of_manifests(self) -> Iterator[str]:
        for relation, column in (("emits", 2), ("takes", 2), ("connection", 3)):
            yield from (row[column] for row in self._corpus.facts.get(relation, ()))

    def _find_strays(self) -> dict[int, Stray]:
        rows = self._model.store.run(_STRAYS.format(stray=self._model.table("stray")))
        return {
            number: Stray(loop_id or None, version or None, self._intake.container_of(first).path)
            for number, loop_id, version, first in rows
        }

    def _nothing_to_audit(self, foreign: int) -> UsageError:
        others = {"events of other systems": foreign, "other files": self.sources.passed_over}
        notes = "".join(
            f" ({what} passed over: {count})" for what, count in others.items() if count
        )
        return UsageError(f"nothing to audit: found no event{notes}")


def _name_of(stray: Stray) -> str:
    return full_name(stray.id or "an unnamed loop", stray.version)
