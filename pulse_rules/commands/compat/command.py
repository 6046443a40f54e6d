"""`compat`: from two versions of a loop, or a git commit and some paths, to a report."""

import os

from ...analysis.options import File, ReportOptions
from ...analysis.policy.config import Config, read_config
from ...datalog.engines import Engine
from ...errors import ManifestError, UsageError
from ...packs.registry import DEFAULT_PACK
from ...reading.inputs import Input
from ...reading.rule_files import Paths
from ...results.compat import CompatReport
from ..pipeline import Run, started
from ..request import Request
from .consequences import lower_consequences
from .report import build_report
from .sides import Sides, named_sides


def compat(
    old: Input,
    new: Input,
    *,
    manifests: Input = (),
    tokens: Input = (),
    old_tokens: Input = (),
    rules: Paths = (),
    db: File = None,
    schema_path: File = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool | None = None,
    config: File | Config = None,
    baseline: File = None,
    write_baseline: File = None,
    illustrate: bool = False,
) -> CompatReport:
    """Decide whether `new` can safely replace `old`. The report has one subject.

    Args:
        old, new: a file, a manifest as a dict, or `LOOP_ID[@VERSION]` to look up in `manifests`.
        manifests: the loops around it. The subject's `breaks` lists those that a break reaches.
        old_tokens: vendor token registries as they were, to compare with `tokens`.
        db: a file that `load` made, which adds to `manifests`.

    The other arguments are those of `check`.

    Raises:
        InputError: if `old`, `new` or `old_tokens` cannot be read. Any other is a finding.
        UsageError: if a side is not exactly one loop, or the two have different ids.
        ManifestError: if either fails T01 or T13.
    """
    setup = read_config(config, DEFAULT_PACK)
    reporting = ReportOptions.settled(
        setup,
        baseline=baseline,
        write_baseline=write_baseline,
        max_findings=max_findings,
        explain=explain,
        strict=strict,
        illustrate=illustrate,
    )
    request = Request((), db, tokens, rules, engine, schema_path=schema_path, manifests=manifests)
    with started(request.under(setup, setup.loops)) as run:
        sides = named_sides(run.open_corpus(), old, new, run.surroundings, old_tokens)
        return compare(run, sides, reporting, needs_graphs=True)


def compat_against(
    ref: str,
    *paths: str | os.PathLike[str],
    manifests: Input = (),
    tokens: Input = (),
    old_tokens: Input = (),
    rules: Paths = (),
    db: File = None,
    schema_path: File = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool | None = None,
    config: File | Config = None,
    baseline: File = None,
    write_baseline: File = None,
    illustrate: bool = False,
) -> CompatReport:
    """Compare each loop under `paths` with its earlier self, at the git commit `ref`.

    Each loop is a subject, and so is each deleted one. A manifest that fails T01 or T13 gets those
    findings and no verdict. The other arguments are those of `compat`.

    Raises:
        UsageError: if git does not know `ref`, or there is no loop on either side.
    """
    from .history import sides_in_git

    setup = read_config(config, DEFAULT_PACK)
    reporting = ReportOptions.settled(
        setup,
        baseline=baseline,
        write_baseline=write_baseline,
        max_findings=max_findings,
        explain=explain,
        strict=strict,
        illustrate=illustrate,
    )
    if not (files := [os.fspath(path) for path in paths or setup.paths]):
        raise UsageError("nothing to compare: give the files or folders that hold the loops")
    request = Request((), db, tokens, rules, engine, schema_path=schema_path, manifests=manifests)
    with started(request.under(setup, setup.loops)) as run:
        sides = sides_in_git(run.open_corpus(), ref, files, run.surroundings, old_tokens)
        return compare(run, sides, reporting, needs_graphs=False)


def compare(run: Run, sides: Sides, options: ReportOptions, *, needs_graphs: bool) -> CompatReport:
    sides.corpus.finish(sides.later)
    lower_consequences(run, sides)
    analysis = run.analyse(sides.corpus, sides.lower())
    faults = analysis.gate_faults({*sides.later, *(sides.earlier if needs_graphs else ())})
    if faults and needs_graphs:
        raise ManifestError(tuple(faults))
    report = build_report(sides, analysis, faults, options)
    return run.illustrated(report, analysis) if options.illustrate else report
