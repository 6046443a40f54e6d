"""One audit, from its inputs to a model of the rules."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from ....analysis.findings import build_findings
from ....analysis.rulebook import FindingKind, Rulebook
from ....analysis.views import UnknownLoop
from ....datalog.engines import Engine, evaluate
from ....datalog.model import Prepared
from ....datalog.proofs import Fact
from ....errors import InputError
from ....results.findings import Finding
from ..lowering.corpus import Corpus
from ..lowering.documents import Entry
from .bad_records import as_error, find_bad_records
from .clock import Clock
from .drafts import Draft, drafts_of
from .intake import Intake
from .lower import lower_events, relations_made
from .payloads import lower_payload_faults
from .places import Places
from .placing import Placer
from .sources import Sources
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
        self.corpus, self.rulebook, self.progress = corpus, rulebook, progress or _silent
        self.sources, store = sources, workspace.store
        self._add_stored_manifests()
        corpus.finish()

        self._intake = Intake(store, self.sources.containers)
        loop_ids = {entry.id for entry in corpus.entries.values() if entry.kind == "loop"}
        self.lowered = lower_events(
            store,
            self._intake,
            only_loop=loop_ids.pop() if len(loop_ids) == 1 else None,
            token_names={*corpus.registry.tokens, *self._tokens_of_manifests()},
            report_bytes=lambda done, total: self.progress("reading", done, total),
        )
        lower_payload_faults(store, corpus.registry.tokens)

        workspace.fit_to(self.lowered.events)
        self.now = clock.now(self.lowered.latest)
        settings: dict[str, list[tuple[int, ...]]] = {
            "auditing": [()],
            "events_only": [()] * events_only,
            "partial": [()] * clock.is_partial,
            "now": [] if self.now is None else [(self.now,)],
            "run_timeout": [(clock.run_timeout,)],
        }
        prepared = Prepared(store, relations_made())
        self.model = evaluate(
            rulebook.program, {**corpus.facts, **settings}, engine, None, prepared
        )

    def violations(self) -> Iterator[Draft]:
        """Every error of ours that is about an event."""
        kinds = self.rulebook.kinds.items()
        relations = [name for name, k in kinds if k.is_about_event and k.severity == "error"]
        total = sum(map(self.model.size, relations))
        for done, draft in enumerate(
            chain.from_iterable(self.drafts(r, None) for r in relations), 1
        ):
            self.progress("writing", done, total)
            yield draft

    def findings(self, kinds: Mapping[str, FindingKind]) -> list[Finding]:
        """All of these kinds."""
        about_events = [name for name, kind in kinds.items() if kind.is_about_event]
        drafts = [draft for name in about_events for draft in self.drafts(name, None)]
        placer = Placer(drafts, self.model)
        others = self.other_findings([name for name in kinds if name not in about_events], None)
        return [*others, *placer.findings(self.view_of(placer.facts))]

    def other_findings(
        self, relations: Iterable[str], limit: int | None, explain: bool = False
    ) -> list[Finding]:
        """Those that are not about an event."""
        facts = [Fact(name, row) for name in relations for row in self.model.rows(name, limit)]
        return build_findings(facts, self.rulebook, self.model, self.corpus, explain, self.view_of)

    def input_errors(self) -> list[InputError]:
        _, bad_records = find_bad_records(self.model.store, None)
        places = Places(self._intake, (bad.event for bad in bad_records))
        return [*self.file_errors(), *(as_error(bad, places) for bad in bad_records)]

    def view_of(self, facts: Iterable[Fact], more_events: Iterable[int] = ()) -> EventView:
        view = EventView(facts, self.model, self.corpus, self._logged_loops)
        view.places = Places(self._intake, {*view.events, *more_events})
        return view

    def file_errors(self) -> list[InputError]:
        containers = (each.errors for each in self.sources.containers)
        return [*self.corpus.errors, *self.sources.errors, *chain.from_iterable(containers)]

    def drafts(self, relation: str, limit: int | None) -> Iterator[Draft]:
        return drafts_of(relation, self.rulebook, self.model, self._names, limit)

    def file_of(self, event: int) -> str:
        return self._intake.container_of(event).path

    @cached_property
    def subjects(self) -> dict[int, Entry | UnknownLoop]:
        return {**self.corpus.entries, **self.strays}

    @cached_property
    def _names(self) -> dict[int, str]:
        return {number: subject.name for number, subject in self.subjects.items()}

    def _add_stored_manifests(self) -> None:
        """A manifest that the user gave stands in for a database's own copy of that version."""
        known = {(entry.id, entry.version) for entry in self.corpus.entries.values()}
        wanted = []
        for target in self.sources.manifests:
            if not isinstance(target, InputError) and isinstance(fields := target.value, dict):
                if (identity := (str(fields.get("loop_id")), str(fields.get("version")))) in known:
                    continue
                known.add(identity)
            wanted.append(target)
        self.corpus.add(wanted)

    def _tokens_of_manifests(self) -> Iterator[str]:
        for relation, column in (("emits", 2), ("takes", 2), ("connection", 3)):
            yield from (row[column] for row in self.corpus.facts.get(relation, ()))

    @cached_property
    def strays(self) -> dict[int, UnknownLoop]:
        strays = set(self.model.rows("stray"))
        return {n: loop for n, loop in sorted(self._logged_loops.items()) if (n,) in strays}

    @cached_property
    def _logged_loops(self) -> dict[int, UnknownLoop]:
        """Each loop as events spell it, whether or not it has a manifest."""
        rows = self.model.store.run(_LOGGED_LOOPS)
        return {
            number: UnknownLoop(loop_id or None, version or None, self.file_of(first))
            for number, loop_id, version, first in rows
        }


def _silent(stage: str, done: int, total: int) -> None:
    pass
