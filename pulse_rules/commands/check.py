"""`check`: from paths or dicts to a report."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from ..analysis.evidence import Evidence
from ..analysis.findings import build_findings, fingerprint_of
from ..analysis.options import File, ReportOptions, terms_of
from ..analysis.own_rules import own_kinds, rule_errors, with_own_rules
from ..analysis.policy.config import Config, read_config
from ..analysis.rulebook import FindingKind, Rulebook, load_rulebook
from ..analysis.subjects import SUBJECT_RELATIONS, collect_subjects, with_conclusions
from ..analysis.suppression import Candidate, Suppressor, candidate_of
from ..analysis.views import View, number_of
from ..datalog.builtins import fits
from ..datalog.engines import Engine, evaluate
from ..datalog.model import Model
from ..datalog.proofs import Fact
from ..datalog.syntax import Row
from ..errors import UsageError
from ..packs.interface import Given, Options, Pack
from ..packs.pulse.illustrating import illustrated
from ..packs.registry import find_pack
from ..reading.inputs import Input
from ..reading.rule_files import Paths, read_rules
from ..results.findings import Finding, Report, Suppression
from ..storing.stored import read_stored


@rule_errors()
def check(
    *sources: Input,
    pack: str | Pack | None = None,
    options: Options = None,
    manifests: Input = (),
    tokens: Input = (),
    rules: Paths = (),
    db: File = None,
    schema_path: File = None,
    engine: Engine = "duckdb",
    explain: bool = False,
    max_findings: int = 100,
    strict: bool | None = None,
    jobs: int = 1,
    config: File | Config = None,
    baseline: File = None,
    write_baseline: File = None,
    illustrate: bool = False,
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
        strict: make warnings count against `Report.ok`. By default, only if `config` says so.
        jobs: how many processes may read a set of thousands of files. They are forked, on Linux.
        config: a configuration file. Unlike the command, this looks for none by itself.
        baseline: a file of accepted findings, which are reported as suppressed.
        write_baseline: accept today's findings, in this file.
        illustrate: gather what `render` draws in HTML, and the rules' descriptions for SARIF.

    Raises:
        UsageError: if there is nothing to check.
        InputError: if a rule, or a file that an option names, cannot be used. Any other fault is
            a finding.
    """
    setup = read_config(config, pack.name if isinstance(pack, Pack) else pack)
    terms = terms_of(setup, baseline, write_baseline, max_findings, explain, strict, illustrate)
    chosen = find_pack(pack or setup.pack)
    if db is None:
        context = setup.loops if sources and "manifests" in chosen.flags else setup.manifests
        sources, manifests = sources or setup.paths, manifests or context
    flags: dict[str, Any] = {
        "manifests": manifests,
        "tokens": setup.with_tokens(tokens),
        "schema_path": schema_path or setup.schema_path,
    }
    settled = chosen.settle({**setup.options, **(options or {})}, db=db, **flags)
    with _collector_paused():
        stored = read_stored(db)
        own = read_rules([setup.rules, rules], stored.rules)
        warm_up = partial(_warm_up, chosen)
        given = Given(sources, settled, bool(own), jobs, warm_up, stored=stored.documents, **flags)
        evidence = chosen.gather(given)
        rulebook = with_own_rules(load_rulebook(chosen), own)
        with closing(model_of(rulebook, evidence, engine)) as model:
            report = _Reporter(chosen, rulebook, model, evidence, terms).report()
            return illustrated(report, model, rulebook, chosen, own) if illustrate else report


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


class _Reporter:
    def __init__(
        self, pack: Pack, rulebook: Rulebook, model: Model, evidence: Evidence, terms: ReportOptions
    ) -> None:
        self._pack, self._rulebook, self._model, self._evidence = pack, rulebook, model, evidence
        self._suppressor, self._explain = Suppressor("check", rulebook, terms), terms.explain
        self._counts = Counter[str](error.rule for error in evidence.errors)

    def report(self) -> Report:
        model, evidence, suppressor, only = (
            self._model,
            self._evidence,
            self._suppressor,
            self._only,
        )
        kinds = {**self._rulebook.kinds, **own_kinds(self._rulebook, model, "choreographies")}
        model.prepare([*SUBJECT_RELATIONS, *kinds])
        shown = dict(pair for name, kind in kinds.items() for pair in self._shown(name, kind))
        with ThreadPoolExecutor(1) as beside:
            collected = beside.submit(
                collect_subjects, model, evidence, {}, suppressor.rule_on(model)
            )
            built = self._build(list(shown), self._explain)
        findings = [
            *map(suppressor.dressed, built, shown.values()),
            *suppressor.sift_errors(evidence.errors),
        ]
        findings.sort(key=self._pack.order)
        subjects = {n: s for n, s in collected.result().items() if only is None or n in only}
        concluded = list(with_conclusions(subjects, self._pack, model, findings))
        files = [subject.path for subject in concluded]
        return Report(
            passed_over=evidence.passed_over,
            pack=self._pack.name,
            **suppressor.finish(
                findings, self._counts, concluded, files, evidence, self._pack.order
            ),
        )

    @property
    def _only(self) -> Set[int] | None:
        return self._evidence.reported

    def _shown(self, relation: str, kind: FindingKind) -> list[tuple[Fact, Suppression | None]]:
        if self._only is None:
            rows = self._model.rows(relation, self._suppressor.rows_wanted)
            self._counts[kind.rule] += self._model.size(relation)
        else:
            rows = [row for row in self._model.rows(relation) if _concerns(row, kind, self._only)]
            self._counts[kind.rule] += len(rows)
        facts = [Fact(relation, row) for row in rows]
        return self._suppressor.shown(
            facts, self._suppressor.sift(kind, self._candidates(kind, facts))
        )

    def _candidates(self, kind: FindingKind, facts: Sequence[Fact]) -> list[Candidate]:
        """A finding is worded and placed only if its fate may turn on that."""
        if facts and self._suppressor.needs_places(kind):
            return [candidate_of(each, self._path_of) for each in self._build(facts, False)]
        numbers = [number_of(fact.row[0]) for fact in facts]
        if not (facts and self._suppressor.is_choosy(kind)):
            return [Candidate(number, ()) for number in numbers]
        view = View(self._model.program, self._evidence)
        return [
            Candidate(number, (self._path_of(number),), fingerprint_of(fact, self._rulebook, view))
            for number, fact in zip(numbers, facts, strict=True)
        ]

    def _build(self, facts: Sequence[Fact], explain: bool) -> list[Finding]:
        return build_findings(facts, self._rulebook, self._model, self._evidence, explain)

    def _path_of(self, number: int) -> str:
        return self._evidence.entries[number].path


def _concerns(row: Row, kind: FindingKind, documents: Set[int]) -> bool:
    """A participant's fault concerns the choreography too, which is its second column."""
    return not documents.isdisjoint(row[: 2 if kind.test == "T20" else 1])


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
