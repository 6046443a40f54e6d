"""Reads a comparison's verdicts, changes and dependants out of the model."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...analysis.analysis import Analysis
from ...analysis.findings import input_findings
from ...analysis.options import ReportOptions
from ...analysis.suppression import Suppressor
from ...analysis.wording import fingerprint
from ...datalog.model import Model
from ...results.compat import Change, ComparedLoop, CompatReport, Dependant
from ...results.findings import Finding, Subject, reading_order
from .sides import Sides

_PER_SUBJECT = (
    *("compat_verdict", "bump", "least_version", "bumped_enough"),
    *("change", "linear_change", "token_change", "reshaped"),
)


def build_report(
    sides: Sides, analysis: Analysis, faults: Sequence[Finding], options: ReportOptions
) -> CompatReport:
    """`faults` are the findings of the new manifests that have no graph."""
    corpus, model, rulebook = sides.corpus, analysis.model, analysis.rulebook
    suppressor, explain = Suppressor("compat", rulebook, options), options.explain
    facets = [str(name) for name, _ in sorted(model.rows("facet"), key=lambda row: row[1])]
    of_dependants = rulebook.tagged("dependant")
    ours = {
        name: kind
        for name, kind in rulebook.kinds.items()
        if kind.command == "compat" or kind.test in facets
    }
    kinds = {name: kind for name, kind in ours.items() if name not in of_dependants}
    model.prepare([*kinds, *_PER_SUBJECT])
    facts = analysis.facts(kinds, most=suppressor.rows_wanted)
    counts = analysis.counts(kinds, [*corpus.errors, *sides.old_errors])
    counts.update(fault.rule for fault in faults)
    for name, kind in analysis.own_kinds().items():
        found = analysis.facts([name], set(sides.later))
        counts[kind.rule] += len(found)
        facts += found[: suppressor.rows_wanted]
    built = analysis.findings(facts, explain)
    breaks = (_exactly(each) if each.test in facets else each for each in built)
    of_the_past = input_findings(sides.old_errors, options.limit)
    findings = [
        *suppressor.sift_findings([*faults, *breaks], sides.path_now),
        *suppressor.sift_errors(corpus.errors),
        *(replace(each, severity="warning") for each in of_the_past),
    ]
    subjects = analysis.subjects(suppressor.rule_on(model))
    loops = _Loops(sides, model, subjects, facets, _dependants(analysis, explain))
    files = list(map(sides.path_now, [*sides.later, *sides.earlier]))
    report = CompatReport(
        _paths_now=sides.paths_now,
        passed_over=corpus.passed_over,
        **suppressor.finish(findings, counts, list(loops), files, corpus, reading_order),
    )
    # An undecided change is no pass, unless a person has approved it.
    undecided = {rulebook.kinds[name].rule for name in rulebook.tagged("undecided")}
    return replace(report, ok=report.ok and undecided.isdisjoint(report.counts))


def _exactly(finding: Finding) -> Finding:
    """To approve one change of a field is not to approve another."""
    change = json.dumps([finding.witness.get(side) for side in ("old", "new")], sort_keys=True)
    return replace(finding, fingerprint=fingerprint(finding.fingerprint, change.replace(" ", "")))


def _dependants(analysis: Analysis, explain: bool) -> dict[int, list[Dependant]]:
    """By the subject that breaks them, which is the second column of their findings."""
    facts = analysis.facts(sorted(analysis.rulebook.tagged("dependant")))
    reasons: dict[tuple[Any, ...], list[Finding]] = defaultdict(list)
    findings = analysis.findings(facts, explain)
    for fact, finding in zip(facts, findings, strict=True):
        reasons[fact.row[:2]].append(finding)
    dependants = defaultdict(list)
    for (number, subject), found in sorted(reasons.items()):
        entry = analysis.evidence.entries[number]
        ordered = tuple(sorted(found, key=reading_order))
        dependants[subject].append(
            Dependant(entry.kind, entry.id, entry.version, entry.path, ordered)
        )
    return dependants


class _Loops:
    def __init__(
        self,
        sides: Sides,
        model: Model,
        subjects: Mapping[int, Subject],
        facets: Sequence[str],
        dependants: Mapping[int, Sequence[Dependant]],
    ) -> None:
        self._sides, self._facets, self._dependants = sides, facets, dependants
        self._subjects = subjects
        self._rows: dict[tuple[str, Any], list[list[Any]]] = defaultdict(list)
        for relation in _PER_SUBJECT:
            for number, *rest in model.rows(relation):
                self._rows[relation, number].append(rest)

    def __iter__(self) -> Iterator[ComparedLoop]:
        for number in dict.fromkeys([*self._sides.later, *self._sides.earlier]):
            if self._rows["compat_verdict", number]:
                yield self._loop(number)

    def _loop(self, number: int) -> ComparedLoop:
        subject, [[verdict]] = self._subjects[number], self._rows["compat_verdict", number]
        earlier = number if verdict == "deleted" else self._sides.pairs.get(number)
        old = None if earlier is None else self._subjects[earlier]
        bump, least = (
            next(iter(self._rows[relation, number]), None) for relation in ("bump", "least_version")
        )
        tests = {facet: subject.tests[facet] for facet in self._facets}
        reasons = {facet: subject.reasons[facet] for facet in tests if facet in subject.reasons}
        changes = [each for each in self._changes(number, old) if tests[each.facet] != "skipped"]
        return ComparedLoop(
            **{**vars(subject), "tests": tests, "reasons": reasons},
            old_version=old.version if old else None,
            old_path=old.path if old else None,
            verdict=verdict,
            bump=bump[0] if bump else None,
            least_version=".".join(map(str, least)) if least else None,
            bumped_enough=bool(self._rows["bumped_enough", number]) if least else None,
            changes=tuple(sorted(changes, key=lambda change: self._facets.index(change.facet))),
            breaks=tuple(self._dependants.get(number, ())),
        )

    def _changes(self, number: int, old: Subject | None) -> Iterator[Change]:
        if old and self._rows["reshaped", number]:
            types = old.session_type, self._subjects[number].session_type
            yield Change("session", None, "session_type", *types)
        for facet, phase, field, *values in self._rows["change", number]:
            yield Change(facet, phase or None, field, *map(json.loads, values))
        for deed, *tokens in self._rows["linear_change", number]:
            yield Change("linearity", None, deed, *map(list, tokens))
        for token, field, before, after in self._rows["token_change", number]:
            yield Change("linearity", None, f"{token} {field}", before or None, after)
