"""Questions about one loop's phase graph."""

import os
from dataclasses import dataclass

from ..datalog.engines import Engine
from ..errors import ManifestError
from ..reading.inputs import Input
from ..reading.rule_files import Paths
from ..results.automaton import Automaton
from ..results.findings import Finding, reading_order
from .choosing import choose
from .pipeline import started
from .request import Request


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
    with started(
        Request(tokens=tokens, rules=rules, engine=engine, schema_path=schema_path)
    ) as run:
        number = choose(corpus := run.open_corpus(), loop, manifests)
        corpus.finish()
        analysis = run.analyse(corpus)
        subject = analysis.subjects()[number]
        if subject.automaton is None or subject.id is None or subject.version is None:
            raise ManifestError(tuple(analysis.gate_faults({number})))
        reachable, stuck = (
            frozenset(str(phase) for m, phase in analysis.model.rows(relation) if m == number)
            for relation in ("reachable", "stuck")
        )
        findings = sorted(analysis.own_findings(number), key=reading_order)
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
