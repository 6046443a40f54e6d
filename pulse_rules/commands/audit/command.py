"""`audit`: from traces and manifests to a report."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from ...analysis.options import File, terms_of
from ...analysis.own_rules import rule_errors, with_own_rules
from ...analysis.policy.config import Config, read_config
from ...analysis.rulebook import load_rulebook
from ...datalog.engines import Engine
from ...packs.pulse.illustrating import illustrated
from ...packs.pulse.pack import nothing_to_check, open_corpus, stranger_to_pulse
from ...packs.registry import DEFAULT_PACK, find_pack
from ...reading.inputs import Input
from ...reading.rule_files import Paths, read_rules
from ...results.audit import AuditReport
from ...storing.stored import read_stored
from ...writing import refuse_to_overwrite

if TYPE_CHECKING:
    from ...packs.pulse.traces.evidence import Progress
    from ...packs.pulse.traces.sources import Traces


@rule_errors()
def audit(
    traces: Traces = (),
    manifests: Input = (),
    *,
    tokens: Input = (),
    rules: Paths = (),
    db: File = None,
    schema_path: File = None,
    as_of: str | float | datetime | None = None,
    run_timeout: str | float | timedelta = "1h",
    partial: bool = False,
    emit_violations: str | os.PathLike[str] | Callable[[dict[str, Any]], object] | None = None,
    memory_limit: str | int | None = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool | None = None,
    progress: Progress | None = None,
    config: File | Config = None,
    baseline: File = None,
    write_baseline: File = None,
    illustrate: bool = False,
) -> AuditReport:
    """Hold traces to their manifests: T21–T23, and the runtime side of T01–T11.

    Args:
        traces: a file, a folder, a glob, an iterable of events as dicts, or a list of these.
        manifests: the loops, as `check` takes them. An os-pulse database brings its own.
        db: a file that `load` made. It adds to `manifests`, and stands for `traces` if need be.
        as_of: the time that counts as now, in place of the input's latest.
        run_timeout: how long a run may stay unfinished, as `15m`, seconds or a timedelta.
        partial: the log was cut at its start.
        emit_violations: a file to write each violation to as a CloudEvent, or a function to call.
        memory_limit: as `512MB` or bytes. Past it, the work spills to a temporary folder.
        progress: called with a stage's name, the work done and all of its work.

    The other arguments are those of `check`.

    Raises:
        UsageError: if there is no event, or an option cannot be read. A bad line is a finding.
    """
    # Imported late, because they need DuckDB and a plain `check` loads that while it waits.
    from ...packs.pulse.traces.clock import Clock, duration_ns, time_ns
    from ...packs.pulse.traces.evidence import Session
    from ...packs.pulse.traces.sources import Sources
    from ...packs.pulse.traces.workspace import open_workspace
    from ...reading.scratch import Scratch
    from .report import Reporter
    from .violations import emit, file_sink

    setup, timeout = read_config(config, DEFAULT_PACK), duration_ns(run_timeout)
    terms = terms_of(setup, baseline, write_baseline, max_findings, explain, strict, illustrate)
    tokens, schema_path = setup.with_tokens(tokens), schema_path or setup.schema_path
    manifests = manifests or (setup.loops if db is None else ())
    with ExitStack() as cleanup:
        scratch = Scratch(cleanup)
        is_empty = isinstance(traces, tuple | list) and not traces
        stored = read_stored(db, scratch if is_empty else None)
        own = read_rules([setup.rules, rules], stored.rules)
        corpus = open_corpus(tokens, schema_path, for_audit=True, named=bool(own))
        corpus.read([manifests, stored.documents])
        if manifests and not corpus.entries and not corpus.errors:
            raise nothing_to_check(corpus)
        rulebook = with_own_rules(load_rulebook(), own)
        workspace = cleanup.enter_context(open_workspace(rulebook.program, memory_limit, scratch))
        clock = Clock(None if as_of is None else time_ns(as_of, workspace.store), timeout, partial)
        # Opened first, so that a path which cannot be written costs no audit.
        path, sink = None, emit_violations
        if sink is not None and not callable(sink):
            sink = cleanup.enter_context(file_sink(path := os.fspath(sink)))
        sources = Sources(workspace.store, scratch, stranger_to_pulse)
        sources.add(traces, stored.traces)
        session = Session(sources, corpus, clock, rulebook, workspace, engine, progress)
        inputs = [*sources.files, *corpus.files()]
        inputs += [*(source.path for source in own), *([os.fspath(db)] if db else [])]
        inputs += filter(None, [setup.path, terms.baseline.path if terms.baseline else None])
        if path is not None:
            refuse_to_overwrite(path, inputs, "the violations")
        reporter = Reporter(session, terms)
        report = reporter.report()
        if illustrate:
            pack, timeline = find_pack(DEFAULT_PACK), reporter.timeline()
            report = illustrated(report, session.model, rulebook, pack, own, timeline)
        if sink is not None:
            emit(session.violations(), sink)
        return report
