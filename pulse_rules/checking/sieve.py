"""Sets aside the findings that a configuration or a baseline covers.

Every rule still runs, since others may rest on it. What becomes of a test whose errors were set
aside is for `ruling` in rules/common/verdicts.dl to say.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ..datalog.model import Model
from ..errors import InputError
from ..lowering.evidence import Evidence
from ..policy.baseline import Entry
from ..policy.config import Ignore
from ..reading.source import locate
from ..results import Finding, Severity, SuppressedCount, Suppression
from .findings import input_findings
from .rulebook import Rulebook, titles_of_tests
from .selection import Command, Kind, Selection
from .terms import Terms, is_ok
from .wording import fingerprint

if TYPE_CHECKING:
    from ..policy.patterns import Patterns

T = TypeVar("T")

_TURNED_OFF = Suppression("selection", "the rule is turned off")
_INPUT = "input"
_IN_BASELINE = "in the baseline"
_DEMOTED = "its errors are configured as warnings"


class Candidate(NamedTuple):
    """As much of a finding as its fate depends on."""

    document: int | None
    paths: tuple[str, ...]
    """The files that it is about or in. A baseline records the first."""
    fingerprint: str = ""
    message: str = ""


class InputKind(NamedTuple):
    rule: str
    test: str = _INPUT
    severity: Severity = "error"


class _Ignore(NamedTuple):
    written: Ignore
    patterns: Patterns
    rules: Collection[str]

    def covers(self, kind: Kind) -> bool:
        names = [name.text for name in self.written.names]
        return not names or kind.rule in self.rules or (kind.test == _INPUT and _INPUT in names)


class Sieve:
    """Pass every kind of finding through `sift` or `stands`, then call `finish`."""

    def __init__(self, command: Command, rulebook: Rulebook, terms: Terms) -> None:
        config, baseline = terms.config, terms.baseline
        self._command, self._baseline = command, baseline
        self._limit, self._strict = terms.limit, terms.strict
        self._titles = titles_of_tests(rulebook)
        self._selection = Selection(config, rulebook)
        self._ignores = [self._compile(each, config.path or "") for each in config.ignores]
        self._unused = list(self._ignores)
        self._counts = Counter[tuple[str, str, Severity, Suppression]]()
        self._by_subject = Counter[tuple[int | None, str]]()
        self._waived: set[tuple[int, str, str]] = set()
        self._upheld: set[tuple[int, str]] = set()
        self.is_active = bool(
            baseline or config.select or config.disable or config.severities or config.ignores
        )

    @property
    def rows_wanted(self) -> int | None:
        """How many findings of a rule it must see to fill a report."""
        return None if self.is_active else self._limit

    def needs_places(self, kind: Kind) -> bool:
        """Whether candidates of this kind need their message, and the file of their location."""
        is_written = self._baseline is not None and self._baseline.is_written
        return self.is_choosy(kind) and (is_written or any(i.covers(kind) for i in self._ignores))

    def is_choosy(self, kind: Kind) -> bool:
        """Whether findings of this kind may differ in their fate."""
        is_covered = any(each.covers(kind) for each in self._ignores)
        return not self._selection.is_off(kind.rule) and (is_covered or self._may_accept(kind))

    def stands(self, kind: Kind, documents: Mapping[Any, int]) -> bool:
        """For a kind that is not choosy, given how many findings each subject has."""
        fate = _TURNED_OFF if self._selection.is_off(kind.rule) else None
        for document, count in documents.items():
            self._note(kind, document, fate, count)
        return fate is None

    def sift(self, kind: Kind, candidates: Sequence[Candidate]) -> list[Suppression | None]:
        if not self.is_choosy(kind):
            stands = self.stands(kind, Counter(each.document for each in candidates))
            return [None if stands else _TURNED_OFF] * len(candidates)
        fates = [self._ignoring(kind, each.paths) for each in candidates]
        if self._baseline and self._may_accept(kind):
            left = {i: each for i, each in enumerate(candidates) if fates[i] is None}
            asked = [Entry(kind.rule, c.fingerprint, c.paths[0], c.message) for c in left.values()]
            for index, entry in zip(left, self._baseline.accept(asked), strict=True):
                fates[index] = entry and Suppression("baseline", entry.reason or _IN_BASELINE)
        for candidate, fate in zip(candidates, fates, strict=True):
            self._note(kind, candidate.document, fate)
        return fates

    def shown(
        self, items: Iterable[T], fates: Iterable[Suppression | None]
    ) -> list[tuple[T, Suppression | None]]:
        """The first that stand, and the first that are suppressed."""
        pairs = [pair for pair in zip(items, fates, strict=True) if pair[1] != _TURNED_OFF]
        standing = [pair for pair in pairs if pair[1] is None]
        return standing[: self._limit] + [pair for pair in pairs if pair[1]][: self._limit]

    def sift_findings(
        self, findings: Iterable[Finding], path_of: Callable[[int], str] | None = None
    ) -> list[Finding]:
        """For findings that are all built already. `path_of` gives a subject's file."""
        if not self.is_active:
            return list(findings)
        by_kind = defaultdict(list)
        for finding in findings:
            by_kind[finding.rule, finding.test, finding.severity].append(finding)
        return [
            self.dressed(finding, fate)
            for alike in by_kind.values()
            for fates in [self.sift(alike[0], [candidate_of(each, path_of) for each in alike])]
            for finding, fate in self.shown(alike, fates)
        ]

    def sift_errors(self, errors: Iterable[InputError]) -> list[Finding]:
        return self.sift_findings(input_findings(errors, self.rows_wanted))

    def dressed(self, finding: Finding, fate: Suppression | None) -> Finding:
        return replace(finding, severity=self.severity_of(finding), suppression=fate)

    def severity_of(self, kind: Kind) -> Severity:
        return self._selection.severity_of(kind)

    def suppressed_in(self, document: int, rule: str) -> int:
        return self._by_subject[document, rule]

    def rule_on(self, model: Model) -> str:
        """Tell the model what became of the findings. Returns the relation with the statuses."""
        if not self.is_active:
            return "verdict"
        model.supply("error_waived", sorted(self._waived))
        model.supply("error_upheld", sorted(self._upheld))
        return "ruling"

    def finish(
        self,
        findings: Iterable[Finding],
        counts: Counter[str],
        files: Sequence[str],
        evidence: Evidence,
        order: Callable[[Finding], tuple[Any, ...]],
    ) -> dict[str, Any]:
        """The fields of a report. `counts` has every finding, and `files` what was examined."""
        warnings = list(self._unused_ignores(files))
        findings = sorted([*findings, *warnings], key=order)
        standing = [each for each in findings if each.suppression is None]
        counts = counts + Counter(each.rule for each in warnings)
        tallies = []
        for (rule, test, severity, fate), count in self._counts.items():
            counts[rule] -= count
            tallies.append(SuppressedCount(fate.by, fate.reason, test, rule, severity, count))
        return {
            "ok": is_ok(standing, self._strict),
            "counts": dict(sorted((+counts).items())),
            "findings": tuple(standing),
            "suppressed": tuple(each for each in findings if each.suppression),
            "suppressed_counts": tuple(sorted(tallies, key=lambda t: (t.rule, t.by, t.reason))),
            "baseline": self._baseline and self._baseline.finish(self._was_decided, files),
            "_strict": self._strict,
            "_files": (*files, *evidence.files()),
            "_titles": self._titles,
        }

    def _compile(self, ignore: Ignore, config_path: str) -> _Ignore:
        from ..policy.patterns import Patterns

        rules = self._selection.rules_named([n for n in ignore.names if n.text != _INPUT])
        return _Ignore(ignore, Patterns(ignore, config_path), rules)

    def _may_accept(self, kind: Kind) -> bool:
        """Input that was not read may hide any finding, so no baseline accepts it."""
        return bool(kind.test != _INPUT and self._baseline and self._baseline.may_accept(kind.rule))

    def _ignoring(self, kind: Kind, paths: Iterable[str]) -> Suppression | None:
        matching = [
            i for i in self._ignores if i.covers(kind) and any(map(i.patterns.match, paths))
        ]
        for ignore in matching:
            if ignore in self._unused:
                self._unused.remove(ignore)
        return Suppression("ignore", matching[0].written.reason) if matching else None

    def _note(
        self, kind: Kind, document: int | None, fate: Suppression | None, count: int = 1
    ) -> None:
        severity = self.severity_of(kind)
        if fate:
            self._counts[kind.rule, kind.test, severity, fate] += count
            self._by_subject[document, kind.rule] += count
        if document is None:
            return
        if severity == "error" and fate is None:
            self._upheld.add((document, kind.test))
        elif "error" in (kind.severity, severity):
            self._waived.add((document, kind.test, fate.reason if fate else _DEMOTED))

    def _was_decided(self, rule: str) -> bool:
        selection = self._selection
        return selection.commands.get(rule) == self._command and not selection.is_off(rule)

    def _unused_ignores(self, files: Sequence[str]) -> Iterator[Finding]:
        """One that is about other files, or another command's rules, may still have its use."""
        for ignore, patterns, rules in self._unused:
            if self._selection.command_of(rules) != self._command:
                continue
            is_examined = any(map(patterns.match, files))
            if is_examined or not patterns.match_some_file():
                lack, paths = "finding" if is_examined else "file", ", ".join(ignore.patterns)
                yield Finding(
                    test="config",
                    rule="unused-ignore",
                    severity="warning",
                    subject=None,
                    message=f"the ignore for `{paths}` matches no {lack}",
                    help="remove it, or correct its `path` or `rules`",
                    fingerprint=fingerprint("unused-ignore", paths, sorted(rules)),
                    location=locate(ignore.origin),
                )


def candidate_of(finding: Finding, path_of: Callable[[int], str] | None) -> Candidate:
    document = finding._document
    subjects = [path_of(document)] if path_of and document is not None else []
    paths = (*subjects, finding.location.path)
    return Candidate(document, paths, finding.fingerprint, finding.message)
