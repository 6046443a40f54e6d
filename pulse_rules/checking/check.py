"""`check`: from paths or dicts to a report."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from ..datalog.builtins import fits
from ..datalog.engines import Engine, evaluate
from ..datalog.model import Model
from ..datalog.proofs import Fact
from ..datalog.syntax import Row
from ..errors import InputError, UsageError
from ..lowering.evidence import Evidence
from ..packs.pack import Given, Options, Pack
from ..packs.registry import DEFAULT_PACK, find_pack
from ..reading.inputs import Input
from ..reading.rule_files import Paths, read_rules
from ..results import Finding, Report
from ..storing.stored import read_stored
from .findings import build_findings, input_findings
from .own_rules import own_kinds, rule_errors, with_own_rules
from .rulebook import FindingKind, Rulebook, load_rulebook
from .subjects import SUBJECT_RELATIONS, collect_subjects, with_conclusions


@rule_errors()
def check(
    *sources: Input,
    pack: str | Pack = DEFAULT_PACK,
    options: Options = None,
    manifests: Input = (),
    tokens: Input = (),
    rules: Paths = (),
    db: str | os.PathLike[str] | None = None,
    schema_path: str | os.PathLike[str] | None = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool = False,
    jobs: int = 1,
) -> Report:
    """Check loop manifests and choreographies, together, against T01–T20 and the lints.

    Args:
        sources: files, folders, globs, documents as dicts, or lists of these.
        pack: another rule pack, to check its kind of file instead. It takes none of `manifests`,
            `tokens`, `db` and `schema_path`.
        options: that pack's own.
        manifests: more of them, to check the sources with. They are not checked themselves.
        tokens: vendor token registries, beyond those found among the sources.
        rules: `.dl` files of your own, or folders of them.
        db: a file that `load` made. It stands for `sources` or, if there are any, for `manifests`.
        schema_path: a JSON Schema to use for T01 in place of the v0.2 one.
        engine: the evaluator that runs the rules.
        explain: give each finding its derivation.
        max_findings: how many findings of each rule to build; 0 builds all.
        strict: make warnings count against `Report.ok`.
        jobs: how many processes may read a set of thousands of files. They are forked, on Linux.

    Raises:
        UsageError: if there is nothing to check.
        InputError: if `schema_path` or a rule cannot be used. Any other fault is a finding.
    """
    limit, chosen = findings_limit(max_findings), find_pack(pack)
    flags: dict[str, Any] = {"manifests": manifests, "tokens": tokens, "schema_path": schema_path}
    settled = chosen.settle(options, db=db, **flags)
    with _collector_paused():
        stored = read_stored(db)
        own = read_rules(rules, stored.rules)
        warm_up = partial(_warm_up, chosen)
        given = Given(sources, settled, bool(own), jobs, warm_up, stored=stored.documents, **flags)
        evidence = chosen.gather(given)
        rulebook = with_own_rules(load_rulebook(chosen), own)
        with closing(model_of(rulebook, evidence, engine)) as model:
            return _build_report(chosen, rulebook, model, evidence, limit, explain, strict)


def model_of(rulebook: Rulebook, evidence: Evidence, engine: Engine) -> Model:
    """Raises UsageError if a pack's reader and its declarations disagree."""
    program = rulebook.program
    for name, sample in evidence.samples.items():
        if (declared := program.relations.get(name)) is None or not declared.is_input:
            raise UsageError(f"the pack's reader adds to `{name}`, which is not an .input")
        types = [program.bases[column.type] for column in declared.columns]
        if len(sample) != len(types) or not all(map(fits, sample, types)):
            raise UsageError(f"the pack's reader adds {sample} to `{name}({', '.join(types)})`")
    return evaluate(rulebook.program, evidence.facts, engine)


def _build_report(
    pack: Pack,
    rulebook: Rulebook,
    model: Model,
    evidence: Evidence,
    limit: int | None,
    explain: bool,
    strict: bool,
) -> Report:
    kinds = {**rulebook.kinds, **own_kinds(rulebook, model, "choreographies")}
    only = evidence.reported
    model.prepare([*SUBJECT_RELATIONS, *kinds])
    counts = count_findings(kinds if only is None else {}, model, evidence.errors)
    with ThreadPoolExecutor(1) as beside:
        collected = beside.submit(collect_subjects, model, evidence)
        facts = []
        for name, kind in kinds.items():
            rows = model.rows(name, limit if only is None else None)
            if only is not None:
                rows = [row for row in rows if _concerns(row, kind, only)]
                counts[kind.rule] += len(rows)
            facts += [Fact(name, row) for row in rows[:limit]]
        findings = build_findings(facts, rulebook, model, evidence, explain)
    findings = sorted([*findings, *input_findings(evidence.errors, limit)], key=pack.order)
    subjects = {n: s for n, s in collected.result().items() if only is None or n in only}
    return Report(
        ok=is_ok(findings, strict),
        subjects=tuple(with_conclusions(subjects, pack, model, findings)),
        counts=dict(sorted((+counts).items())),
        findings=tuple(findings),
        passed_over=evidence.passed_over,
        pack=pack.name,
    )


def _concerns(row: Row, kind: FindingKind, documents: Set[int]) -> bool:
    """A participant's fault concerns the choreography too, which is its second column."""
    return not documents.isdisjoint(row[: 2 if kind.test == "T20" else 1])


def count_findings(
    kinds: Mapping[str, FindingKind], model: Model, errors: Iterable[InputError]
) -> Counter[str]:
    counts = Counter[str](error.rule for error in errors)
    for name, kind in kinds.items():
        counts[kind.rule] += model.size(name)
    return +counts


def is_ok(findings: Iterable[Finding], strict: bool) -> bool:
    return not any(strict or finding.severity == "error" for finding in findings)


def findings_limit(max_findings: int) -> int | None:
    if max_findings < 0:
        raise UsageError("max_findings cannot be negative; 0 means all")
    return max_findings or None


def _warm_up(pack: Pack) -> None:
    import_module("duckdb")
    load_rulebook(pack)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Lowering makes millions of small objects and no cycles, so collecting is wasted work."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
