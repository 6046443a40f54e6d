"""A model of manifests and traces together, of which any relation may be asked."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from ..auditing.options import Clock, duration_ns
from ..auditing.session import Session
from ..auditing.workspace import open_workspace
from ..checking.check import open_corpus, reading_order
from ..checking.findings import build_findings, input_findings
from ..checking.own_rules import own_kinds, rule_errors, with_own_rules
from ..checking.rulebook import FindingKind, Rulebook, load_rulebook
from ..checking.views import View
from ..datalog.engines import Engine, evaluate
from ..datalog.proofs import Fact
from ..errors import InputError, UsageError
from ..lowering.documents import Entry
from ..reading.inputs import Input
from ..reading.rule_files import read_rules
from ..reading.source import Source, as_text
from ..results import Finding
from ..storing.stored import read_stored
from ..traces.scratch import Scratch
from ..traces.sources import Sources
from .gathering import Gathered, gather
from .request import Gaps, Request


class Rules(NamedTuple):
    sources: Sequence[Source]
    book: Rulebook

    @classmethod
    def of(cls, sources: Sequence[Source]) -> "Rules":
        return cls(sources, with_own_rules(load_rulebook(), sources))


class Inquiry:
    """It lasts as long as its scratch. Nothing is derived until it is asked for."""

    def __init__(
        self,
        inputs: Gathered,
        tokens: Input,
        rules: Rules,
        engine: Engine,
        scratch: Scratch,
        schema_path: str | None = None,
        as_of_ns: int | None = None,
    ) -> None:
        self.rules, self.scratch = rules, scratch
        self._clock = Clock(as_of_ns, duration_ns("1h"), is_partial=False)
        self.corpus = open_corpus(tokens, schema_path, named=True)
        self.corpus.read(inputs.documents)
        self._session = self._audit(inputs, engine) if inputs.traces or inputs.events else None
        if self._session:
            self.model = self._session.model
        else:
            self.corpus.finish()
            model = evaluate(rules.book.program, self.corpus.facts, engine)
            self.model = scratch.cleanup.enter_context(closing(model))
        self._has_findings = False

    @property
    def is_empty(self) -> bool:
        corpus = self.corpus
        return not (corpus.entries or corpus.errors or corpus.registry.paths or self._session)

    def input_errors(self) -> list[InputError]:
        return self._session.input_errors() if self._session else self.corpus.errors

    def refused(self) -> list[Entry]:
        """The documents that fail T01."""
        valid = set(self.corpus.valid_documents())
        return [entry for number, entry in self.corpus.entries.items() if number not in valid]

    def gaps(self) -> Gaps:
        return Gaps(self.input_errors(), [entry.path for entry in self.refused()])

    def view_of(self, facts: Iterable[Fact]) -> View:
        if self._session:
            return self._session.view_of(facts)
        return View(self.model.program, self.corpus)

    def own_kinds(self) -> dict[str, FindingKind]:
        evidence = ["choreographies", *["traces"] * bool(self._session)]
        return own_kinds(self.rules.book, self.model, *evidence)

    def findings(self, kinds: Mapping[str, FindingKind]) -> list[Finding]:
        self.model.prepare(kinds)
        if self._session:
            return sorted(self._session.findings(kinds), key=reading_order)
        facts = [Fact(name, row) for name in kinds for row in self.model.rows(name)]
        findings = build_findings(facts, self.rules.book, self.model, self.corpus)
        return sorted(findings, key=reading_order)

    def supply_findings(self) -> None:
        """Fill the relation `finding`. It needs every rule, so it is left until it is read."""
        if self._has_findings:
            return
        findings = self.findings({**self.rules.book.kinds, **self.own_kinds()})
        rows = [
            (
                *(f.test, f.rule, f.severity),
                *map(as_text, (f.subject or "", f.message, f.location.path)),
                f.location.line or 0,
            )
            for f in (*findings, *input_findings(self.input_errors(), None))
        ]
        self.model.supply("finding", rows)
        self._has_findings = True

    def _audit(self, inputs: Gathered, engine: Engine) -> Session | None:
        """None if no file turns out to hold events."""
        book, scratch = self.rules.book, self.scratch
        workspace = scratch.cleanup.enter_context(open_workspace(book.program, None, scratch))
        sources = Sources(workspace.store, scratch)
        sources.add(inputs.events, inputs.traces)
        if not sources.containers:
            self.corpus.errors += sources.errors
            return None
        return Session(
            sources, self.corpus, self._clock, book, workspace, engine, events_only=False
        )


@contextmanager
def open_inquiry(request: Request) -> Iterator[tuple[Inquiry, Gaps]]:
    """The gaps in a database's own files are left out, since `load` has reported them."""
    with ExitStack() as cleanup:
        scratch = Scratch(cleanup)
        stored = read_stored(request.db, scratch)
        rules = Rules.of(read_rules(request.rules, stored.rules))
        inputs = gather(request.sources, scratch, [os.fspath(request.db)] if request.db else ())
        is_all_stored = inputs == Gathered() and not request.tokens
        inputs.add_stored(stored)
        with rule_errors(rules.sources):
            inquiry = Inquiry(
                inputs,
                request.tokens,
                rules,
                request.engine,
                scratch,
                request.schema_path,
                request.as_of_ns,
            )
            if inquiry.is_empty:
                raise UsageError("nothing to query: found no manifest, choreography or trace")
            yield inquiry, Gaps() if is_all_stored else inquiry.gaps()
