"""`discover`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import click

from ..errors import UsageError
from ..reading.file_kinds import JSON_SUFFIXES, YAML_SUFFIXES
from . import options as shared
from .completion import files
from .configuring import with_facts
from .output import Exit, show, write_bytes


@click.command("discover")
@click.argument("sources", nargs=-1, metavar="SOURCE...", shell_complete=files)
@click.option(
    "--loop-id", metavar="ID", help="The loop's id or, if the logs name several, the one to draft."
)
@click.option(
    "--noise",
    type=float,
    default=0.0,
    metavar="FRACTION",
    help="Leave out a step that at most this share of the runs at its phase take.",
)
@shared.file("--output", "Write it there, as JSON or YAML; for several loops, a folder.")
@shared.db("If there is no SOURCE, the traces")
@shared.log_options
@click.option("--memory-limit", metavar="SIZE", help="Spill to disk past this, as in 512MB.")
@shared.tokens
@shared.engine
@shared.config
def discover_command(sources: tuple[str, ...], output: str | None, **options: Any) -> Exit:
    """Draft the manifest that some logs follow, or that a LangGraph graph describes.

    Each SOURCE holds traces, as for `audit`, or what `graph.get_graph().to_json()` gives. What the
    sources cannot show is listed on standard error.

    \b
    Example: pulse-rules discover logs/ --loop-id acme.triage --output triage.pulse.json
    """
    from ..commands.discover import discover
    from ..reporting.discovery_text import as_json, as_yaml, discovery_lines
    from ..writing import refuse_to_overwrite, whole_file
    from .progress import progress_bar

    with_facts(sources, options)
    shared.require_input(sources, options, "SOURCE...")
    with progress_bar() as progress:
        discovery = discover(*sources, progress=progress, **options)
    show(discovery.findings)
    manifests = discovery.manifests
    if output in (None, "-"):
        write_bytes(as_json(manifests[0] if len(manifests) == 1 else manifests).encode())
    else:
        paths = _paths_for(manifests, output)
        for path in paths:
            refuse_to_overwrite(
                path, [*discovery._files, *filter(None, [options["db"]])], "a manifest"
            )
        for path, manifest in zip(paths, manifests, strict=True):
            as_text = as_yaml if path.lower().endswith(YAML_SUFFIXES) else as_json
            with whole_file(path) as file:
                file.write(as_text(manifest).encode())
    click.echo("\n".join(discovery_lines(discovery)), err=True)
    return Exit.BAD_INPUT if discovery.findings else Exit.OK


def _paths_for(manifests: Sequence[Mapping[str, Any]], output: str) -> list[str]:
    from ..analysis.wording import listing
    from ..reporting.discovery_text import file_names
    from ..repository import require_writable_in_place

    is_folder = os.path.isdir(output) or output.endswith(("/", os.sep))
    if len(manifests) == 1 and not is_folder:
        return [output]
    if not is_folder and output.lower().endswith(JSON_SUFFIXES + YAML_SUFFIXES):
        loops = listing([f"{each['loop_id']}@{each['version']}" for each in manifests])
        raise UsageError(f"there are several loops, so --output must be a folder: {loops}")
    paths = [os.path.join(output, name) for name in file_names(manifests)]
    require_writable_in_place(paths[0])
    os.makedirs(output, exist_ok=True)
    return paths


COMMANDS = (discover_command,)
