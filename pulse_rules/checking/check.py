"""`check`: from paths or dicts to a report."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib import import_module

from ..datalog.engines import Engine, evaluate
from ..datalog.model import Model
from ..datalog.proofs import Fact
from ..datalog.syntax import Row
from ..errors import InputError, UsageError
from ..lowering.corpus import Corpus
from ..lowering.documents import Settings
from ..reading.inputs import Input
from ..reading.rule_files import Paths, read_rules
from ..results import Finding, Report
from ..storing.stored import read_stored
from ..validation.schema import read_schema
from .findings import build_findings, input_findings
from .own_rules import own_kinds, rule_errors, with_own_rules
from .rulebook import FindingKind, Rulebook, load_rulebook
from .subjects import SUBJECT_RELATIONS, collect_subjects


@rule_errors()
def check(
    *sources: Input,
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
    limit = findings_limit(max_findings)
    with _collector_paused():
        stored = read_stored(db)
        own = read_rules(rules, stored.rules)
        corpus = open_corpus(tokens, schema_path, named=bool(own))
        checked = corpus.read(sources or stored.documents, jobs, while_waiting=_warm_up)
        has_context = bool(corpus.read([manifests, stored.documents if sources else ()], jobs))
        corpus.finish()
        if not checked and not corpus.errors:
            raise nothing_to_check(corpus)
        rulebook = with_own_rules(load_rulebook(), own)
        with closing(evaluate(rulebook.program, corpus.facts, engine)) as model:
            only = set(checked) if has_context else None
            return _build_report(rulebook, model, corpus, only, limit, explain, strict)


def open_corpus(
    tokens: Input,
    schema_path: str | os.PathLike[str] | None,
    *,
    for_audit: bool = False,
    named: bool = False,
) -> Corpus:
    schema = None if schema_path is None else read_schema(schema_path)
    return Corpus(tokens, Settings(schema, for_audit, named))


def nothing_to_check(corpus: Corpus) -> UsageError:
    others = corpus.passed_over
    note = f" (other JSON or YAML files passed over: {others})" if others else ""
    return UsageError(f"nothing to check: found no loop manifest{note}")


def _build_report(
    rulebook: Rulebook,
    model: Model,
    corpus: Corpus,
    only: Set[int] | None,
    limit: int | None,
    explain: bool,
    strict: bool,
) -> Report:
    """`only` has the documents to report on, if that is not all of them."""
    kinds = {**rulebook.kinds, **own_kinds(rulebook, model, "choreographies")}
    model.prepare([*SUBJECT_RELATIONS, *kinds])
    counts = count_findings(kinds if only is None else {}, model, corpus.errors)
    with ThreadPoolExecutor(1) as beside:
        subjects = beside.submit(collect_subjects, model, corpus)
        facts = []
        for name, kind in kinds.items():
            rows = model.rows(name, limit if only is None else None)
            if only is not None:
                rows = [row for row in rows if _concerns(row, kind, only)]
                counts[kind.rule] += len(rows)
            facts += [Fact(name, row) for row in rows[:limit]]
        findings = build_findings(facts, rulebook, model, corpus, explain)
    findings += input_findings(corpus.errors, limit)
    return Report(
        ok=is_ok(findings, strict),
        subjects=tuple(s for n, s in subjects.result().items() if only is None or n in only),
        counts=dict(sorted((+counts).items())),
        findings=tuple(sorted(findings, key=reading_order)),
        passed_over=corpus.passed_over,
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


def _warm_up() -> None:
    import_module("duckdb")
    load_rulebook()


def reading_order(finding: Finding) -> tuple[object, ...]:
    place = finding.location
    return (place.path, place.line or 0, place.column or 0, finding.rule, finding.message)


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
