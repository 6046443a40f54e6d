"""One HTML file that needs no network. Its markup is in templates/, and is escaped by Jinja."""

from base64 import b64encode
from hashlib import sha256
from itertools import count
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..results.audit import AuditReport
from ..results.compat import CompatReport
from ..results.findings import Report
from ..results.illustration import Illustration
from .audit_text import audit_summary
from .compat_text import compat_summary
from .drawing import LINE_HEIGHT
from .finding_text import notes_on
from .html_sections import sections_of
from .phrases import side_notes, summary_of
from .terminal import visible, visible_source
from .timeline_chart import draw_timeline
from .topology import Node, draw_topology

_TEMPLATES = Path(__file__).parent / "templates"


def html_page(report: Report) -> str:
    drawn = report._illustration or Illustration()
    sections, strays = sections_of(report, drawn)
    # Of several versions of a loop, the worst stands for it.
    nodes = {
        section.subject.id: Node(section.status, section.anchor)
        for section in reversed(sections)
        if section.subject.id and section.subject.kind == "loop"
    }
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "page.js"))
    command, summary = _heading(report)
    environment = _environment()
    environment.globals.update(
        reasons=drawn.reasons, titles=report._titles, serial=count().__next__
    )
    return environment.get_template("page.html").render(
        report=report,
        command=command,
        summary=summary,
        notes=side_notes(report),
        examples={each.rule: each for each in reversed(report.findings)},
        deviations=report.deviations if isinstance(report, AuditReport) else (),
        chart=drawn.timeline and draw_timeline(drawn.timeline),
        tests=list(max((subject.tests for subject in report.subjects), key=len, default=())),
        topology=draw_topology(drawn.links, nodes),
        sections=sections,
        nodes=nodes,
        strays=strays,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _heading(report: Report) -> tuple[str, str]:
    if isinstance(report, AuditReport):
        return "audit", audit_summary(report)
    if isinstance(report, CompatReport):
        return "compat", compat_summary(report)
    return "check", summary_of(report)


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_inert,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(grouped="{:,}".format, source=visible_source, notes=notes_on)
    environment.globals.update(line_height=LINE_HEIGHT)
    return environment


def _inert(value: object) -> object:
    """Escaping stops markup, but not control characters, nor text that runs backwards."""
    return value if isinstance(value, Markup) else visible(str(value))


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
