"""What the HTML report says of each subject."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..results.audit import AuditedLoop
from ..results.compat import ComparedLoop
from ..results.findings import Finding, Report, Subject
from ..results.illustration import Illustration, Link
from .audit_text import trace_phrases
from .compat_text import change_phrase, verdict_lines
from .drawing import Drawing
from .grouping import by_subject
from .phase_graph import PhaseGraph
from .phrases import name_of, session_type_text
from .sequence_diagram import SequenceDiagram, diagram_of
from .terminal import Palette, counted

_WORST_FIRST = ("fail", "warning", "suppressed", "pass", "pending")
_LONGEST_SESSION_TYPE = 2000


class Shown(NamedTuple):
    finding: Finding
    parts: Sequence[str] = ()
    """What it lights up in its subject's drawing."""

    @property
    def diagram(self) -> Drawing | None:
        return diagram_of(self.finding)


class Section(NamedTuple):
    subject: Subject
    anchor: str
    name: str
    status: str
    facts: Sequence[str]
    findings: Sequence[Shown]
    drawing: Drawing | None
    links: Sequence[Link]
    details: str

    @property
    def lit(self) -> Shown | None:
        """The finding that the drawing shows at first: an error with a run, if there is one."""
        drawn = [each for each in self.findings if each.parts]
        return min(
            drawn, key=lambda each: (each.finding.severity, len(each.parts) < 2), default=None
        )


def sections_of(report: Report, drawn: Illustration) -> tuple[list[Section], list[Shown]]:
    """The worst first; and the findings that are of no subject."""
    errors_first = sorted(report.findings, key=lambda finding: finding.severity)
    findings, links = by_subject(report, [*errors_first, *report.suppressed]), defaultdict(list)
    for link in drawn.links:
        for end in {link.source, link.target}:
            links[end].append(link)
    sections = [
        _section(subject, findings[subject._number], links[subject.id or ""], drawn)
        for subject in report.subjects
    ]
    sections.sort(key=lambda section: _WORST_FIRST.index(section.status))
    return sections, list(map(Shown, findings[None]))


def _section(
    subject: Subject, findings: Sequence[Finding], links: Sequence[Link], drawn: Illustration
) -> Section:
    number, name = subject._number, name_of(subject)
    picture: PhaseGraph | SequenceDiagram | None = None
    if subject.automaton:
        picture = PhaseGraph(subject.automaton, findings, drawn.traffic.get(number, ()))
    elif number in drawn.scripts:
        picture = SequenceDiagram(drawn.scripts[number])
    return Section(
        subject=subject,
        anchor=f"subject-{number}",
        name=name,
        status=_status(subject, findings),
        facts=list(_facts(subject)),
        findings=[Shown(each, picture.parts_of(each) if picture else ()) for each in findings],
        drawing=picture.draw(name) if picture else None,
        links=links if subject.kind == "loop" else (),
        details=json.dumps(subject.details, indent=2, ensure_ascii=False) * bool(subject.details),
    )


def _status(subject: Subject, findings: Sequence[Finding]) -> str:
    """A loop that an audit never saw has passed nothing worth a tick."""
    states = set[str](subject.tests.values())
    for finding in findings:
        standing = "fail" if finding.severity == "error" else "warning"
        states.add("suppressed" if finding.suppression else standing)
    is_idle = isinstance(subject, AuditedLoop) and not subject.events
    if is_idle or (isinstance(subject, ComparedLoop) and subject.verdict == "undecided"):
        states.discard("pass")
    return next((each for each in _WORST_FIRST if each in states), "pending")


def _facts(subject: Subject) -> Iterator[str]:
    if isinstance(subject, ComparedLoop):
        yield from (line.strip() for line in verdict_lines(subject, Palette(False)))
        yield from (f"{each.facet}: {change_phrase(each)}" for each in subject.changes)
    if isinstance(subject, AuditedLoop):
        lack = ["no manifest"] * (not subject.has_manifest)
        yield ", ".join([counted(subject.events, "event"), *trace_phrases(subject.traces), *lack])
        for item in subject.pending:
            what = f"{item.count:,} × {item.about}, first at {item.first}"
            yield f"open in {item.test}, {item.reason}: {what}"
    if subject.degraded_checks:
        yield "degraded: no phase uses a v0.2 field, so the graph is inferred"
    if subject.automaton:
        expression = session_type_text(subject.automaton)
        cut = "…" * (len(expression) > _LONGEST_SESSION_TYPE)
        yield f"session type: {expression[:_LONGEST_SESSION_TYPE]}{cut}"
    yield from subject._notes
