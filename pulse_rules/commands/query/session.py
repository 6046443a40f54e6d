"""A model of a pack's input, of which any relation may be asked."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from ...analysis.evidence import Evidence
from ...analysis.findings import build_findings, input_findings
from ...analysis.own_rules import own_kinds, rule_errors, with_own_rules
from ...analysis.rulebook import FindingKind, Rulebook, load_rulebook
from ...analysis.views import View
from ...datalog.engines import Engine
from ...datalog.proofs import Fact
from ...errors import InputError, UsageError
from ...packs.interface import Given, Pack, reading_order
from ...packs.pulse.gathering import Gathered, gather
from ...packs.pulse.lowering.corpus import Corpus
from ...packs.pulse.lowering.documents import Entry
from ...packs.pulse.pack import Pulse, open_corpus, stranger_to_pulse, without_strangers
from ...packs.pulse.traces.clock import Clock, duration_ns
from ...packs.pulse.traces.evidence import Session
from ...packs.pulse.traces.sources import Sources
from ...packs.pulse.traces.workspace import open_workspace
from ...packs.registry import DEFAULT_PACK, find_pack
from ...reading.rule_files import read_rules
from ...reading.scratch import Scratch
from ...reading.source import Source, as_text
from ...results.findings import Finding
from ...storing.stored import read_stored
from ..check import model_of
from .request import Gaps, Request


class Rules(NamedTuple):
    pack: Pack
    sources: Sequence[Source]
    book: Rulebook

    @classmethod
    def of(cls, sources: Sequence[Source], pack: str | Pack = DEFAULT_PACK) -> "Rules":
        chosen = find_pack(pack)
        return cls(chosen, sources, with_own_rules(load_rulebook(chosen), sources))


class QuerySession:
    """It lasts as long as its scratch. Nothing is derived until it is asked for."""

    def __init__(
        self,
        rules: Rules,
        evidence: Evidence,
        engine: Engine,
        scratch: Scratch,
        session: Session | None = None,
    ) -> None:
        self.rules, self.corpus, self.scratch, self._session = rules, evidence, scratch, session
        if session:
            self.model = session.model
        else:
            model = model_of(rules.book, evidence, engine)
            self.model = scratch.cleanup.enter_context(closing(model))
        self._has_findings = False

    @property
    def is_empty(self) -> bool:
        corpus = self.corpus
        has_tokens = isinstance(corpus, Corpus) and corpus.registry.paths
        return not (corpus.entries or corpus.errors or has_tokens or self._session)

    def input_errors(self) -> list[InputError]:
        return self._session.input_errors() if self._session else self.corpus.errors

    def refused(self) -> list[Entry]:
        """The documents that fail T01."""
        if not isinstance(self.corpus, Corpus):
            return []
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
        return sorted(findings, key=self.rules.pack.order)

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


def inquire(request: Request, rules: Rules, scratch: Scratch) -> QuerySession:
    """Of the request's sources, whatever database it names."""
    options = rules.pack.settle(request.options, tokens=request.tokens, db=request.db)
    if isinstance(rules.pack, Pulse):
        return inquire_of_pulse(gather(request.sources, scratch), request, rules, scratch)
    evidence = rules.pack.gather(Given(request.sources, options, named=True))
    return QuerySession(rules, evidence, request.engine, scratch)


def inquire_of_pulse(
    inputs: Gathered, request: Request, rules: Rules, scratch: Scratch
) -> QuerySession:
    """PULSE alone has a second kind of input, traces, which DuckDB reads itself."""
    corpus = open_corpus(request.tokens, request.schema_path, named=True)
    corpus.add(without_strangers(corpus.finder.find(inputs.documents)))
    if inputs.traces or inputs.events:
        workspace = scratch.cleanup.enter_context(open_workspace(rules.book.program, None, scratch))
        sources = Sources(workspace.store, scratch, stranger_to_pulse)
        sources.add(inputs.events, inputs.traces)
        if sources.containers:
            clock = Clock(request.as_of_ns, duration_ns("1h"), is_partial=False)
            session = Session(
                sources, corpus, clock, rules.book, workspace, request.engine, events_only=False
            )
            return QuerySession(rules, corpus, request.engine, scratch, session)
        corpus.errors += sources.errors
    corpus.finish()
    return QuerySession(rules, corpus, request.engine, scratch)


@contextmanager
def open_session(request: Request) -> Iterator[tuple[QuerySession, Gaps]]:
    """The gaps in a database's own files are left out, since `load` has reported them."""
    pack = find_pack(request.pack)
    pack.settle(request.options, tokens=request.tokens, db=request.db)
    with ExitStack() as cleanup:
        scratch = Scratch(cleanup)
        stored = read_stored(request.db, scratch)
        sources = read_rules(request.rules, stored.rules)
        with rule_errors(sources):
            rules, is_all_stored = Rules.of(sources, pack), False
            if request.db is None:
                session = inquire(request, rules, scratch)
            else:
                inputs = gather(request.sources, scratch, [os.fspath(request.db)])
                is_all_stored = inputs == Gathered() and not request.tokens
                inputs.add_stored(stored)
                session = inquire_of_pulse(inputs, request, rules, scratch)
            if session.is_empty:
                raise UsageError("nothing to query: found no manifest, choreography or trace")
            yield session, Gaps() if is_all_stored else session.gaps()
