"""`compat`: from two versions of a loop, or a git commit and some paths, to a report."""

import os
from contextlib import closing

from ..checking.check import findings_limit, open_corpus
from ..checking.findings import graph_faults
from ..checking.rulebook import load_rulebook
from ..compat_results import CompatReport
from ..datalog.engines import Engine, evaluate
from ..errors import ManifestError, UsageError
from ..reading.inputs import Input
from .report import build_report
from .sides import Sides, named_sides


def compat(
    old: Input,
    new: Input,
    *,
    manifests: Input = (),
    tokens: Input = (),
    old_tokens: Input = (),
    schema_path: str | os.PathLike[str] | None = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool = False,
) -> CompatReport:
    """Decide whether `new` can safely replace `old`. The report has one subject.

    Args:
        old, new: a file, a manifest as a dict, or `LOOP_ID[@VERSION]` to look up in `manifests`.
        manifests: the loops around it. The subject's `breaks` lists those that a break reaches.
        old_tokens: vendor token registries as they were, to compare with `tokens`.

    The other arguments are those of `check`.

    Raises:
        InputError: if `old`, `new` or `old_tokens` cannot be read. Any other is a finding.
        UsageError: if a side is not exactly one loop, or the two have different ids.
        ManifestError: if either fails T01 or T13.
    """
    sides = named_sides(open_corpus(tokens, schema_path), old, new, manifests, old_tokens)
    return _compare(sides, engine, explain, max_findings, strict, needs_graphs=True)


def compat_against(
    ref: str,
    *paths: str | os.PathLike[str],
    manifests: Input = (),
    tokens: Input = (),
    old_tokens: Input = (),
    schema_path: str | os.PathLike[str] | None = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool = False,
) -> CompatReport:
    """Compare each loop under `paths` with its earlier self, at the git commit `ref`.

    Each loop is a subject, and so is each deleted one. A manifest that fails T01 or T13 gets those
    findings and no verdict. The other arguments are those of `compat`.

    Raises:
        UsageError: if git does not know `ref`, or there is no loop on either side.
    """
    from .history import sides_in_git

    if not paths:
        raise UsageError("nothing to compare: give the files or folders that hold the loops")
    corpus = open_corpus(tokens, schema_path)
    sides = sides_in_git(corpus, ref, [os.fspath(p) for p in paths], manifests, old_tokens)
    return _compare(sides, engine, explain, max_findings, strict, needs_graphs=False)


def _compare(
    sides: Sides, engine: Engine, explain: bool, most: int, strict: bool, *, needs_graphs: bool
) -> CompatReport:
    limit, rulebook = findings_limit(most), load_rulebook()
    with closing(evaluate(rulebook.program, sides.lower(), engine)) as model:
        wanted = {*sides.later, *(sides.earlier if needs_graphs else ())}
        faults = graph_faults(wanted, rulebook, model, sides.corpus)
        if faults and needs_graphs:
            raise ManifestError(tuple(faults))
        return build_report(sides, rulebook, model, faults, limit, explain, strict)
