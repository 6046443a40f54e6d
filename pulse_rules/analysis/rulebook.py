"""Loads a pack's `.dl` files, and gives meaning to their @error and @warning annotations."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..datalog.builtins import instantiate
from ..datalog.cache import cached
from ..datalog.errors import DatalogError, unknown_name
from ..datalog.flattening import Flattener
from ..datalog.program import Program, analyse
from ..datalog.syntax import Annotation, Atom, Constant, Rule, Statement, Variable, names_of
from ..errors import UsageError
from ..packs.interface import Pack
from ..packs.registry import DEFAULT_PACK, find_pack
from ..resources import cache_folder
from ..results.findings import Severity

PLACEHOLDER = re.compile(r"\{([A-Z]\w*)\}")
SUBJECT_TYPE = "document"

_SEVERITIES: tuple[Severity, ...] = ("error", "warning")
_TEMPLATES = ("message", "help", "run")
_OPTIONS = ("test", "witness", "group", "at", "trail", "identity", *_TEMPLATES)
_EVENT = Variable("Event")


class FindingKind(NamedTuple):
    """What all the findings of one relation share."""

    rule: str
    test: str
    severity: Severity
    is_about_event: bool
    group: str
    """For a finding about an event: the wording of what its like have in common."""
    needs: frozenset[str] = frozenset()
    """For a user's rule: which of traces, comparisons and choreographies it reads."""
    identity: tuple[int, ...] = ()
    """The columns that its fingerprint is made of, if not all."""


class Rulebook(NamedTuple):
    program: Program
    kinds: Mapping[str, FindingKind]
    """By relation."""
    own_kinds: Mapping[str, FindingKind] = {}
    """Those of users' rules."""

    def kind_of(self, relation: str) -> FindingKind:
        return self.kinds.get(relation) or self.own_kinds[relation]


def load_rulebook(pack: str | Pack = DEFAULT_PACK) -> Rulebook:
    return _rulebook_of(find_pack(pack))


@cache
def _rulebook_of(pack: Pack) -> Rulebook:
    files = pack.rule_files()

    def build() -> Rulebook:
        texts = {name: path.read_text("utf-8-sig") for name, path in files.items()}
        rulebook = compile_rulebook(parse_all(texts))
        if "by_file" in pack.shared:
            _require_a_rule_for_each_test(rulebook, pack.name)
        return rulebook

    inputs = {**files, __name__: Path(__file__)}
    return cached(cache_folder(), inputs, build, Flattener(Rulebook, FindingKind))


def _require_a_rule_for_each_test(rulebook: Rulebook, pack: str) -> None:
    """A test with no rule could only pass, and an error of no test would fail nothing."""
    tests = {row[0] for row in listed(rulebook.program, "test")}
    kinds = rulebook.kinds.values()
    judged = {kind.test for kind in kinds if (kind.test, kind.severity) != ("lint", "warning")}
    if odd := sorted(tests ^ judged):
        problem = "no rule has the test" if odd[0] in tests else "`test` does not list"
        raise UsageError(f"in the pack {pack}, {problem} {odd[0]}")


def parse_all(texts: Mapping[str, str]) -> list[Statement]:
    from ..datalog.parser import parse

    return [statement for path, text in texts.items() for statement in parse(text, path)]


def compile_rulebook(statements: Sequence[Statement]) -> Rulebook:
    kinds: dict[str, FindingKind] = {}
    program = analyse(
        each
        for statement in statements
        for each in (_expand(statement, kinds) if isinstance(statement, Rule) else [statement])
    )
    for relation in kinds:
        for rule in program.rules_for(relation):
            check_finding(rule, program)
    return Rulebook(program, kinds)


def finding_annotation(rule: Rule) -> Annotation | None:
    return next((each for each in rule.annotations if each.name in _SEVERITIES), None)


def trail_variable(rule: Rule) -> str | None:
    """The name under which a finding's templates see its trail, if that is not a run of phases."""
    annotation = finding_annotation(rule)
    return annotation.options.get("trail") if annotation else None


def annotation_of(rule: Rule) -> Annotation | None:
    """A rule's @error or @warning, once all its annotations are known to be ours."""
    for each in rule.annotations:
        if each.name not in (*_SEVERITIES, "visit"):
            raise unknown_name("annotation", each.name, (*_SEVERITIES, "visit"), each.position)
        for option in each.options:
            if option not in _OPTIONS:
                raise unknown_name("option", option, _OPTIONS, each.position)
    return finding_annotation(rule)


def with_trail(finding: Rule) -> Rule:
    """A finding shows the trail of its premises."""
    visit = Annotation("visit", (), {}, finding.position)
    return finding._replace(annotations=(*finding.annotations, visit))


def note_kind(
    kinds: dict[str, FindingKind], rule: Rule, default_test: str, is_about_event: bool
) -> FindingKind:
    annotation = finding_annotation(rule)
    assert annotation is not None
    severity: Severity = "error" if annotation.name == "error" else "warning"
    test, group = annotation.options.get("test", default_test), annotation.options.get("group", "")
    named = [Variable(name) for name in annotation.options.get("identity", "").split()]
    identity = tuple(index for index, term in enumerate(rule.head.terms) if term in named)
    name = rule.head.name.replace("_", "-")
    kind = FindingKind(name, test, severity, is_about_event, group, identity=identity)
    if kinds.setdefault(rule.head.relation, kind) != kind:
        message = f"the rules for `{rule.head.name}` must have the same test, severity and group"
        message += ", and identity" * (kinds[rule.head.relation].identity != identity)
        raise DatalogError("declaration", annotation.position, message)
    return kind


def _expand(rule: Rule, kinds: dict[str, FindingKind]) -> Iterator[Rule]:
    """An error fails its test."""
    if annotation_of(rule) is None:
        yield rule
        return
    yield with_trail(rule)
    is_first = rule.head.relation not in kinds
    kind = note_kind(kinds, rule, "lint", rule.head.terms[1:2] == (_EVENT,))
    if is_first and kind.severity == "error" and rule.head.terms:
        yield _from_column(rule, 0, "failed", Constant(kind.test))
        if kind.is_about_event:
            yield _from_column(rule, 1, "violation")
    elif is_first and kind.test != "lint" and rule.head.terms:
        yield _from_column(rule, 0, "warned", Constant(kind.test))


def _from_column(finding: Rule, column: int, relation: str, *rest: Constant) -> Rule:
    """A rule that copies one column of a finding's relation into another relation."""
    kept, position = Variable("Kept"), finding.position
    terms = tuple(
        kept if i == column else Variable(f"_{i}") for i in range(len(finding.head.terms))
    )
    return Rule(Atom(relation, (kept, *rest), position), (finding.head._replace(terms=terms),))


def check_finding(rule: Rule, program: Program) -> None:
    annotation = finding_annotation(rule)
    if annotation is None or "message" not in annotation.options:
        message = f"each rule for `{rule.head.name}` needs @error or @warning, with a `message`"
        raise DatalogError("declaration", rule.position, message)
    if [column.type for column in program.relations[rule.head.relation].columns[:1]] != [
        SUBJECT_TYPE
    ]:
        message = f"the first column of a finding is the {SUBJECT_TYPE} that it is about"
        raise DatalogError("type", rule.position, message)
    options = annotation.options
    variables = [*program.types_in(rule), *options.get("trail", "").split()]
    shown = PLACEHOLDER.findall(" ".join(options.get(name, "") for name in _TEMPLATES))
    for name in (*shown, *options.get("witness", "").split()):
        if name not in variables:
            raise unknown_name("variable", name, variables, annotation.position)
    head = names_of(rule.head.terms)
    for name in (
        *PLACEHOLDER.findall(options.get("group", "")),
        *options.get("at", "").split()[1:],
        *options.get("identity", "").split(),
    ):
        if name not in head:
            raise unknown_name("variable of the head", name, head, annotation.position)


def titles_of_tests(rulebook: Rulebook) -> dict[str, str]:
    """Each test's title, as the rules list them."""
    return {test: title for test, title, _ in listed(rulebook.program, "test")}


def listed(program: Program, relation: str) -> list[tuple[str, ...]]:
    """The rows of a relation whose rules are all facts, in the order written."""
    return [tuple(map(str, instantiate(rule.head, {}))) for rule in program.rules_for(relation)]
