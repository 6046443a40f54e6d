"""`compat`: from two versions of a loop, or a git commit and some paths, to a report."""

import os
from collections.abc import Sequence
from contextlib import closing

from ...analysis.findings import graph_faults
from ...analysis.options import File, ReportOptions, terms_of
from ...analysis.own_rules import rule_errors, with_own_rules
from ...analysis.policy.config import Config, read_config
from ...analysis.rulebook import load_rulebook
from ...datalog.engines import Engine, evaluate
from ...errors import ManifestError, UsageError
from ...packs.pulse.illustrating import illustrated
from ...packs.pulse.lowering.corpus import Corpus
from ...packs.pulse.pack import open_corpus
from ...packs.registry import DEFAULT_PACK, find_pack
from ...reading.inputs import Input
from ...reading.rule_files import Paths, read_rules
from ...reading.source import Source
from ...results.compat import CompatReport
from ...storing.stored import read_stored
from .report import build_report
from .sides import Sides, named_sides


@rule_errors()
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
    terms = terms_of(setup, baseline, write_baseline, max_findings, explain, strict, illustrate)
    corpus, others, own = _start(setup, manifests, tokens, rules, db, schema_path)
    sides = named_sides(corpus, old, new, others, old_tokens)
    return _compare(sides, engine, terms, own, needs_graphs=True)


@rule_errors()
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
    terms = terms_of(setup, baseline, write_baseline, max_findings, explain, strict, illustrate)
    if not (paths := paths or setup.paths):
        raise UsageError("nothing to compare: give the files or folders that hold the loops")
    corpus, others, own = _start(setup, manifests, tokens, rules, db, schema_path)
    sides = sides_in_git(corpus, ref, [os.fspath(p) for p in paths], others, old_tokens)
    return _compare(sides, engine, terms, own, needs_graphs=False)


def _start(
    setup: Config,
    manifests: Input,
    tokens: Input,
    rules: Paths,
    db: File,
    schema_path: File,
) -> tuple[Corpus, Input, list[Source]]:
    """An empty corpus, the loops around the comparison, and the user's rules."""
    stored = read_stored(db)
    own = read_rules([setup.rules, rules], stored.rules)
    others = (manifests or setup.loops) if db is None else [manifests, stored.documents]
    schema_path = schema_path or setup.schema_path
    return open_corpus(setup.with_tokens(tokens), schema_path, named=bool(own)), others, own


def _compare(
    sides: Sides,
    engine: Engine,
    terms: ReportOptions,
    own: Sequence[Source] = (),
    *,
    needs_graphs: bool,
) -> CompatReport:
    rulebook = with_own_rules(load_rulebook(), own)
    with closing(evaluate(rulebook.program, sides.lower(), engine)) as model:
        wanted = {*sides.later, *(sides.earlier if needs_graphs else ())}
        faults = graph_faults(wanted, rulebook, model, sides.corpus)
        if faults and needs_graphs:
            raise ManifestError(tuple(faults))
        report = build_report(sides, rulebook, model, faults, terms)
        if terms.illustrate:
            return illustrated(report, model, rulebook, find_pack(DEFAULT_PACK), own)
        return report
