"""The commands that give verdicts. Each imports its work late, so that the others start quickly."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import click

from ..errors import ManifestError, UsageError
from ..results import Report
from . import options as shared
from .output import Exit, palette, show, write, write_bytes

# A log can have a million faults, and its text report counts and groups them before any example.
_AUDIT_EXAMPLES = {"text": 5, "json": 100}


@click.command("check")
@click.argument("paths", nargs=-1, metavar="PATH...")
@shared.pack
@shared.pack_options
@shared.manifests("More loops and choreographies to check these with, but not to report on")
@shared.db("What to check or, if there is a PATH, more to check it with")
@shared.form("text", "json")
@shared.explain
@shared.strict
@shared.max_findings
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=min(os.cpu_count() or 1, 8),
    show_default="one a core, at most 8",
    metavar="N",
    help="Read a set of thousands of files in this many processes.",
)
@shared.tokens
@shared.rules
@shared.schema_path
@shared.engine
def check_command(paths: tuple[str, ...], form: str, **options: Any) -> Exit:
    """Check loop manifests and choreographies against T01–T20 and the lints.

    Each PATH is a JSON or YAML file, a folder, a glob, or - for standard input. The loops are
    checked together, so a token that one sends arrives at another.

    With --pack, the files and the tests are those of another protocol.

    \b
    Example: pulse-rules check loops/ --explain
    Example: pulse-rules check --pack brunch plugin.md store.json -o accept=explicit,inferred
    """
    from ..checking.check import check
    from ..checking.rulebook import titles_of_tests
    from ..reporting.text import report_lines

    shared.require_input(paths, options, "PATH...")
    report = check(*paths, **options)
    return _deliver(
        report, form, lambda: report_lines(report, titles_of_tests(report.pack), palette())
    )


@click.command("audit")
@click.argument("traces", nargs=-1, metavar="TRACE...")
@shared.manifests("The loops")
@shared.db("More loops and, if there is no TRACE, the traces")
@click.option(
    "--as-of",
    metavar="TIME",
    show_default="the input's latest",
    help="The time that counts as now.",
)
@click.option(
    "--run-timeout", default="1h", metavar="DURATION", help="How long a run may stay unfinished."
)
@click.option("--partial", is_flag=True, help="The log was cut at its start.")
@click.option(
    "--emit-violations", metavar="FILE", help="Write every violation there, as CloudEvents."
)
@click.option("--memory-limit", metavar="SIZE", help="Spill to disk past this, as in 512MB.")
@shared.form("text", "json")
@shared.explain
@shared.strict
@click.option(
    "--max-findings",
    type=click.IntRange(min=0),
    show_default="5 as text, 100 as JSON",
    metavar="N",
    help="Show this many findings of each rule; 0 shows all.",
)
@shared.tokens
@shared.rules
@shared.schema_path
@shared.engine
def audit_command(
    traces: tuple[str, ...], form: str, max_findings: int | None, **options: Any
) -> Exit:
    """Hold traces to their manifests: T21–T23 and the runtime side of T01–T11.

    Each TRACE is a file, a folder, a glob, or - for standard input. It may hold JSON, JSON Lines,
    CloudEvents or OTLP/JSON, plain or in gzip or zstd; Parquet; or an os-pulse database.

    Example: pulse-rules audit logs/ --manifests loops/ --as-of 2026-05-01T00:00:00Z
    """
    from ..auditing.audit import audit
    from ..reporting.audit_text import audit_lines
    from .progress import progress_bar

    shared.require_input(traces, options, "TRACE...")
    if options["emit_violations"] == "-":
        raise UsageError("--emit-violations needs a file, since the report takes standard output")
    shown = _AUDIT_EXAMPLES[form] if max_findings is None else max_findings
    with progress_bar() as progress:
        report = audit(traces, max_findings=shown, progress=progress, **options)
    return _deliver(report, form, lambda: audit_lines(report, palette()))


@click.command("compat")
@click.argument("sides", nargs=-1, required=True, metavar="OLD NEW | --against GIT_REF PATH...")
@click.option(
    "--against",
    metavar="GIT_REF",
    help="Compare each loop under the paths with what it was at this commit.",
)
@shared.manifests("Where to look up LOOP@VERSION, and the loops that a change may break")
@shared.db("More of the same")
@click.option(
    "--old-tokens",
    multiple=True,
    metavar="FILE",
    help="A registry of vendor tokens as they were. May be repeated.",
)
@shared.form("text", "json")
@shared.explain
@shared.strict
@shared.max_findings
@shared.tokens
@shared.rules
@shared.schema_path
@shared.engine
def compat_command(sides: tuple[str, ...], against: str | None, form: str, **options: Any) -> Exit:
    """Decide whether a new version of a loop can safely replace the old one.

    OLD and NEW are manifest files, or LOOP_ID@VERSION to look up in --manifests.

    \b
    Example: pulse-rules compat acme.returns@1.9.0 acme.returns@1.10.0 --manifests loops/
    Example: pulse-rules compat --against origin/main loops/
    """
    from ..comparing.compat import compat, compat_against
    from ..reporting.compat_text import compat_lines

    if against is not None:
        report = compat_against(against, *sides, **options)
    elif len(sides) != 2:
        raise click.UsageError("give OLD and NEW, or --against GIT_REF and some paths")
    else:
        try:
            report = compat(*sides, **options)
        except ManifestError as error:
            show(error.findings)
            raise UsageError("no verdict: a manifest that fails T01 or T13 has no graph") from None
    status = _deliver(report, form, lambda: compat_lines(report, palette()))
    lacks_verdict = any(finding.test in ("T01", "T13") for finding in report.findings)
    return Exit.BAD_INPUT if lacks_verdict else status


def _deliver(report: Report, form: str, text: Callable[[], Iterable[str]]) -> Exit:
    from ..reporting.json_report import dumps, report_as_json

    if form == "json":
        write_bytes(dumps(report_as_json(report)))
    else:
        write(text())
    if any((each.test, each.severity) == ("input", "error") for each in report.findings):
        return Exit.BAD_INPUT
    return Exit.OK if report.ok else Exit.FAILED


@click.command("derive")
@click.argument("loop")
@shared.form("text", "json", "dot", "mermaid")
@shared.manifests("The loops around it")
@shared.tokens
@shared.rules
@shared.schema_path
@shared.engine
def derive_command(loop: str, form: str, **options: Any) -> Exit:
    """Print a loop's session type and automaton.

    LOOP is a manifest file, or LOOP_ID[@VERSION] to look up in --manifests.

    Example: pulse-rules derive loops/triage.pulse.json --format mermaid
    """
    from ..checking.check import is_ok
    from ..checking.derive import derive
    from ..reporting.graphs import GRAPH_FORMATS

    try:
        derived = derive(loop, **options)
    except ManifestError as error:
        show(error.findings)
        return Exit.FAILED
    show(derived.findings)
    write(GRAPH_FORMATS[form](derived))
    return Exit.OK if is_ok(derived.findings, strict=False) else Exit.FAILED


@click.command("project")
@click.argument("choreography")
@click.option("--participant", metavar="ID", show_default="everyone", help="Whose part to print.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "mermaid"]),
    default="text",
    help="The output's form. A Mermaid diagram always shows the whole conversation.",
)
@shared.manifests("The loops, and what it inlines; by default, the files beside it")
@shared.tokens
@shared.rules
@shared.engine
def project_command(choreography: str, participant: str | None, form: str, **options: Any) -> Exit:
    """Print a participant's obligations, and the connections that would meet them.

    CHOREOGRAPHY is a file, or ID[@VERSION] to look up in --manifests.

    Example: pulse-rules project loops/checkout.choreography.json --participant acme.seller
    """
    from ..checking.check import is_ok
    from ..checking.project import project, projection_of
    from ..reporting.projections import PROJECTION_FORMATS

    try:
        whole = project(choreography, **options)
    except ManifestError as error:
        show(error.findings)
        return Exit.FAILED
    chosen = None if participant is None else projection_of(whole, participant)
    show(whole.findings)
    write(PROJECTION_FORMATS[form](whole, chosen))
    return Exit.OK if is_ok(whole.findings, strict=False) else Exit.FAILED


COMMANDS = (check_command, audit_command, compat_command, derive_command, project_command)
