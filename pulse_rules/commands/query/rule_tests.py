"""`test`: runs the example cases of users' rules."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import ExitStack

from ...analysis.derivations import place_of
from ...analysis.findings import input_findings
from ...analysis.own_rules import rule_errors
from ...analysis.public_views import OWN
from ...datalog.engines import Engine
from ...datalog.errors import did_you_mean
from ...datalog.matching import Matcher
from ...errors import InputError, UsageError
from ...packs.interface import Options, Pack
from ...packs.registry import DEFAULT_PACK, find_pack
from ...reading.discovery import Search
from ...reading.file_kinds import Named
from ...reading.inputs import Input
from ...reading.rule_files import Paths, cases_beside, each_path, read_rules, rules_beside
from ...reading.scratch import Scratch
from ...results.findings import Finding
from ...results.query import CaseResult, RuleTestReport, UnfiredRule
from ..pipeline import Rules, Run
from ..request import Request
from .case_files import Case, Expected, read_cases

_NO_INPUT = "it has no manifest, event or other input"


@rule_errors()
def run_rule_tests(
    *paths: Paths,
    pack: str | Pack = DEFAULT_PACK,
    options: Options = None,
    tokens: Input = (),
    rules: Paths = (),
    engine: Engine = "duckdb",
    strict: bool = False,
) -> RuleTestReport:
    """Run the cases in each `NAME.test.yaml` against the rules of the `NAME.dl` beside it.

    Args:
        paths: either of those files, or folders of them.
        pack, options: the pack that the rules are written for, as for `check`.
        rules: further rules that these build on, or the rules for cases that have none beside them.
        strict: make a rule that never fires count against `ok`.

    Raises:
        UsageError: if there is no case.
        InputError: if a rule or a file of cases cannot be read.
    """
    rule_files, case_files = _find(each_path(paths))
    if not case_files:
        raise UsageError("nothing to test: write the cases for NAME.dl in NAME.test.yaml")
    request = Request(tokens=tokens, engine=engine, options=options)
    # A pack's own file is tested where it stands, and is not added again as a user's.
    shipped = {name: os.path.realpath(path) for name, path in find_pack(pack).rule_files().items()}
    own = [path for path in rule_files if os.path.realpath(path) not in shipped.values()]
    runner = _Runner(Rules.of(read_rules([own, rules]), pack), request, shipped)
    cases = tuple(result for path in case_files for result in runner.run(path))
    tested = set(map(os.path.realpath, rule_files))
    unfired = tuple(
        UnfiredRule(rule.head.name, place_of(rule))
        for rule in sorted(runner.unfired, key=lambda rule: rule.position)
        if not tested or os.path.realpath(rule.position.path) in tested
    )
    ok = not any(case.problems for case in cases) and not (strict and unfired)
    return RuleTestReport(ok, cases, unfired)


def _find(paths: Iterable[str]) -> tuple[list[str], list[str]]:
    """The rule files and the files of cases. Each brings the other."""
    search = Search(lambda name: Named.RULES.fits(name) or Named.CASES.fits(name))
    files: list[str] = []
    for found in (found for path in paths for found in search.expand(path)):
        if isinstance(found, InputError):
            raise found
        beside = (cases_beside if Named.RULES.fits(found.path) else rules_beside)(found.path)
        files += [found.path, *filter(search.claim, beside)]
    return [f for f in files if Named.RULES.fits(f)], [f for f in files if not Named.RULES.fits(f)]


class _Runner:
    def __init__(self, rules: Rules, request: Request, shipped: Mapping[str, str]) -> None:
        """`shipped` has the real path of each of the pack's files."""
        self._rules, self._request, self._shipped = rules, request, shipped
        own = (name for name in rules.book.program.relations if name.endswith(OWN))
        self.unfired = [r for name in own for r in rules.book.program.rules_for(name) if r.body]

    def run(self, path: str) -> Iterator[CaseResult]:
        book, beside = self._rules.book, set(map(os.path.realpath, rules_beside(path)))
        relations = {
            name
            for name in (*book.own_kinds, *(book.kinds if beside else ()))
            for file in (rule.position.path for rule in book.program.rules_for(name))
            if not beside or (self._shipped.get(file) or os.path.realpath(file)) in beside
        }
        names = {book.kind_of(name).rule for name in relations}
        for case in read_cases(path):
            for each in case.expected:
                if each.rule not in names:
                    hint = did_you_mean(each.rule, names)
                    message = f"`{each.rule}` is not one of the rules under test{hint}"
                    raise InputError("invalid-rule", message, each.location)
            yield CaseResult(case.name, case.location, tuple(self._problems(case, relations)))

    def _problems(self, case: Case, relations: Set[str]) -> list[str]:
        from .session import session_of

        with ExitStack() as cleanup:
            if not case.inputs:
                return [_NO_INPUT]
            request = self._request._replace(sources=case.inputs)
            try:
                session = session_of(Run(request, self._rules, Scratch(cleanup), is_question=True))
            except UsageError as error:
                return [str(error)]
            model, analysis = session.model, session.analysis
            if session.is_empty:
                return [_NO_INPUT]
            # A manifest that is refused has no facts, so a case of it would pass for nothing.
            faults = analysis.gate_faults(analysis.evidence.entries)
            faults += input_findings(analysis.input_errors(), None)
            if faults := [each for each in faults if each.test in ("T01", "input")]:
                return [f"{each.location}: {each.message}" for each in faults]
            if "shape_fault" in model.program.relations and (
                malformed := model.rows("shape_fault")
            ):
                return [f"on line {row[1]} of its input, {row[-2]}" for row in malformed]
            decided = analysis.kinds()
            kinds = {name: kind for name, kind in decided.items() if name in relations}
            others = self._rules.book.own_kinds.keys() - decided.keys()
            undecided = {name.partition("@")[0] for name in others}
            self.unfired = [
                rule
                for rule in self.unfired
                if rule.head.name in undecided or not Matcher(model, {}, {}).holds(rule.body)
            ]
            return list(_differences(case.expected, session.findings(kinds)))


def _differences(expected: Sequence[Expected], found: Sequence[Finding]) -> Iterator[str]:
    left = list(found)
    # The most exacting first, so that a bare name does not take the finding that they need.
    for wanted in sorted(expected, key=lambda each: (each.line is None, -len(each.message))):
        if matches := [each for each in left if _fits(each, wanted)]:
            left.remove(matches[0])
        else:
            where = f" at line {wanted.line}" if wanted.line else ""
            saying = f' that says "{wanted.message}"' if wanted.message else ""
            yield f"missing: {wanted.rule}{where}{saying}"
    yield from (f"unexpected: {each.rule} at {each.location}: {each.message}" for each in left)


def _fits(finding: Finding, wanted: Expected) -> bool:
    is_in_place = wanted.line in (None, finding.location.line)
    return finding.rule == wanted.rule and is_in_place and wanted.message in finding.message
