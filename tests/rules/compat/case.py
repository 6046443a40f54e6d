"""A case lists every finding of a comparison, so it also shows what does not fire."""

from typing import NamedTuple

import pulse_rules
from pulse_rules.analysis.options import ReportOptions
from pulse_rules.commands.compat.command import compare
from pulse_rules.commands.compat.sides import Sides
from pulse_rules.commands.pipeline import started
from pulse_rules.commands.request import Request
from pulse_rules.packs.pulse.tokens.registry import Registry

from ...builders import loop, phase, said_by

FACETS = "phases inputs outputs effects linearity invariants cadence session".split()  # noqa: SIM905

ERRORS_ADDED = {f"{kind}-error-added" for kind in ("input", "token", "declaration", "run")}


def is_of_a_facet(finding):
    return finding.rule not in {*ERRORS_ADDED, "neighbour-fails", "version-not-bumped"}


class Case(NamedTuple):
    old: dict
    new: dict
    findings: tuple
    statuses: dict
    bump: str
    breaks: dict
    changes: object
    options: dict
    brings: list

    def verify(self, engine="duckdb"):
        report = pulse_rules.compat(self.old, self.new, engine=engine, **self.options)
        [subject] = report.subjects
        # Most cases leave the version as it is.
        assert ("version-not-bumped" in report.counts) != subject.bumped_enough
        found = [each for each in report.findings if is_of_a_facet(each)]
        added = [each.witness["rule"] for each in report.findings if each.rule in ERRORS_ADDED]
        assert sorted(added) == self.brings
        found.sort(key=lambda f: (f.rule, f.location.pointer or "", f.message))
        assert [(f.rule, f.location.pointer) for f in found] == [e[:2] for e in self.findings]
        for finding, expected in zip(found, self.findings, strict=True):
            assert said_by(finding, expected.witness) == expected.witness
        failed = {
            finding.test: "fail" for finding in report.findings if finding.severity == "error"
        }
        assert subject.tests == dict.fromkeys(FACETS, "pass") | self.statuses | failed
        undecided = "pending" in self.statuses.values()
        assert subject.verdict == ("breaking" if failed else "undecided" if undecided else "safe")
        assert (report.ok, subject.bump) == (
            not (failed or undecided),
            "major" if failed else self.bump,
        )
        assert {
            each.id: [finding.message.partition("acme.main")[2] for finding in reasons]
            for each in subject.breaks
            if (reasons := [f for f in each.findings if is_of_a_facet(f)])
        } == self.breaks
        if self.changes is not None:
            assert [tuple(vars(change).values()) for change in subject.changes] == self.changes


def case(
    old,
    new,
    *findings,
    bump="minor",
    breaks=None,
    changes=None,
    options=None,
    brings="",
    **statuses,
):
    """Two versions and the expected findings. A facet with no finding passes unless it is named.

    `brings` names the rules by which `check` fails only with the new version.
    """
    ordered = tuple(sorted(findings, key=lambda each: each[:2]))
    return Case(
        old,
        new,
        ordered,
        statuses,
        bump,
        breaks or {},
        changes,
        options or {},
        sorted(brings.split()),
    )


def chain(loop_fields=None, **fields):
    """The typed loop a · b · c, with these fields on `b`."""
    return loop("a:retrieve > b", phase("b > c", **fields), "c > a", **(loop_fields or {}))


def compare_all(pairs, engine="duckdb", explain=False, others=(), tokens=()):
    """Many comparisons in one evaluation. Each pair should have a loop id of its own."""
    with started(Request(tokens=tokens, engine=engine)) as run:
        corpus = run.open_corpus()
        earlier, later = (corpus.read(side) for side in zip(*pairs, strict=True))
        corpus.read(others)
        sides = Sides(corpus, Registry(), earlier, later, dict(zip(later, earlier, strict=True)))
        return compare(run, sides, ReportOptions(explain=explain), needs_graphs=True)
