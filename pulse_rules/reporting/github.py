"""Workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterator, Mapping

from ..results.compat import CompatReport
from ..results.findings import Finding, Report
from .finding_text import notes_on
from .paths import portable
from .phrases import side_notes
from .terminal import visible

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def annotations(report: Report) -> Iterator[str]:
    yield from (_annotation(finding.severity, finding, report) for finding in report.findings)
    for loop in report.subjects if isinstance(report, CompatReport) else ():
        broken = (finding for dependant in loop.breaks for finding in dependant.findings)
        yield from (_annotation("notice", finding, report) for finding in broken)
    yield from (_command("notice", {"title": "pulse-rules"}, [note]) for note in side_notes(report))


def _annotation(level: str, finding: Finding, report: Report) -> str:
    place = finding.location
    properties = {
        "file": portable(place.path, report),
        "line": place.line,
        "col": place.column,
        "endColumn": place.column + place._length - 1 if place.column and place._length else None,
        "title": f"{finding.test} {finding.rule}",
    }
    related = (f"{each.label}: {each.location}" for each in finding.related)
    return _command(level, properties, [finding.message, *related, *notes_on(finding)])


def _command(name: str, properties: Mapping[str, object], lines: list[str]) -> str:
    given = ((key, visible(str(value))) for key, value in properties.items() if value is not None)
    fields = ",".join(f"{key}={text.translate(_IN_PROPERTY)}" for key, text in given)
    message = "\n".join(map(visible, lines))
    return f"::{name} {fields}::{message.translate(_IN_MESSAGE)}"
