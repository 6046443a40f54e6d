"""Questions about one loop's phase graph."""

import os
from contextlib import closing
from dataclasses import dataclass

from ..analysis.findings import graph_faults, own_findings
from ..analysis.own_rules import rule_errors, with_own_rules
from ..analysis.rulebook import load_rulebook
from ..analysis.subjects import collect_subjects
from ..datalog.engines import Engine, evaluate
from ..errors import ManifestError
from ..packs.interface import reading_order
from ..packs.pulse.pack import open_corpus
from ..reading.inputs import Input
from ..reading.rule_files import Paths, read_rules
from ..results.automaton import Automaton
from ..results.findings import Finding
from .choosing import choose


@dataclass(frozen=True)
class DerivedLoop:
    id: str
    version: str
    path: str
    degraded_checks: bool
    automaton: Automaton
    reachable: frozenset[str]
    stuck: frozenset[str]
    """The reachable phases from which a run can neither end nor be routed back to retrieve."""
    findings: tuple[Finding, ...] = ()
    """Those of the user's own rules."""

    @property
    def session_type(self) -> str | None:
        return self.automaton.session_type


@rule_errors()
def derive(
    loop: Input,
    *,
    manifests: Input = (),
    tokens: Input = (),
    rules: Paths = (),
    schema_path: str | os.PathLike[str] | None = None,
    engine: Engine = "duckdb",
) -> DerivedLoop:
    """A loop's phase graph and session type. A degraded loop gets its inferred graph.

    Args:
        loop: a file, a manifest as a dict, or `LOOP_ID[@VERSION]` to look up in `manifests`.
        manifests: the loops around it, whose connections can make one of its phases an entry.

    Raises:
        InputError: if a file cannot be read.
        UsageError: if `loop` does not pick out exactly one loop.
        ManifestError: if that loop fails T01 or T13.
    """
    own = read_rules(rules)
    corpus = open_corpus(tokens, schema_path, named=bool(own))
    number = choose(corpus, loop, manifests)
    corpus.finish()
    rulebook = with_own_rules(load_rulebook(), own)
    with closing(evaluate(rulebook.program, corpus.facts, engine)) as model:
        subject = collect_subjects(model, corpus)[number]
        if subject.automaton is None or subject.id is None or subject.version is None:
            raise ManifestError(tuple(graph_faults({number}, rulebook, model, corpus)))
        reachable, stuck = (
            frozenset(str(phase) for m, phase in model.rows(relation) if m == number)
            for relation in ("reachable", "stuck")
        )
        findings = sorted(own_findings(number, rulebook, model, corpus), key=reading_order)
    identity = (subject.id, subject.version, subject.path, subject.degraded_checks)
    return DerivedLoop(*identity, subject.automaton, reachable, stuck, tuple(findings))


def reachable_set(loop: Input) -> frozenset[str]:
    """The ids of the phases that some entry leads to."""
    return derive(loop).reachable


def has_progress(loop: Input) -> bool:
    """Whether every reachable phase can reach a final phase, or a route back to retrieve."""
    return not derive(loop).stuck


def derive_regex(loop: Input) -> str | None:
    """The session type: the loop's runs as a regular expression over its phase ids."""
    return derive(loop).session_type
