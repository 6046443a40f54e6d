"""The commands that show one loop or one choreography."""

from typing import Any

import click

from ..errors import ManifestError
from . import options as shared
from .completion import files
from .configuring import with_loops
from .output import Exit, show, write


@click.command("derive")
@click.argument("loop", shell_complete=files)
@shared.form("text", "json", "dot", "mermaid")
@shared.manifests("The loops around it")
@shared.tokens
@shared.rules
@shared.schema_path
@shared.engine
@shared.config
def derive_command(loop: str, form: str, **options: Any) -> Exit:
    """Print a loop's session type and automaton.

    LOOP is a manifest file, or LOOP_ID[@VERSION] to look up in --manifests.

    \b
    Example: pulse-rules derive loops/triage.pulse.json --format mermaid
    """
    from ..analysis.options import is_ok
    from ..commands.derive import derive
    from ..reporting.graphs import GRAPH_FORMATS

    try:
        derived = derive(loop, **with_loops(loop, options))
    except ManifestError as error:
        show(error.findings)
        return Exit.FAILED
    show(derived.findings)
    write(GRAPH_FORMATS[form](derived))
    return Exit.OK if is_ok(derived.findings, strict=False) else Exit.FAILED


@click.command("project")
@click.argument("choreography", shell_complete=files)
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
@shared.config
def project_command(choreography: str, participant: str | None, form: str, **options: Any) -> Exit:
    """Print a participant's obligations, and the connections that would meet them.

    CHOREOGRAPHY is a file, or ID[@VERSION] to look up in --manifests.

    \b
    Example: pulse-rules project loops/checkout.choreography.json --participant acme.seller
    """
    from ..analysis.options import is_ok
    from ..commands.project import project, projection_of
    from ..reporting.projections import PROJECTION_FORMATS

    try:
        whole = project(choreography, **with_loops(choreography, options))
    except ManifestError as error:
        show(error.findings)
        return Exit.FAILED
    chosen = None if participant is None else projection_of(whole, participant)
    show(whole.findings)
    write(PROJECTION_FORMATS[form](whole, chosen))
    return Exit.OK if is_ok(whole.findings, strict=False) else Exit.FAILED


COMMANDS = (derive_command, project_command)
