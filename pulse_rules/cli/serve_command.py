"""`serve`. The SDK is an extra, and slow to import, so it is imported late."""

import os
from importlib.util import find_spec
from typing import Any

import click

from ..errors import UsageError
from . import options as shared
from .output import Exit

_SDK_MAJOR_VERSION = "2"


@click.command("serve")
@shared.file(
    "--db",
    "os-pulse's SQLite file. It is made if it is missing; :memory: keeps nothing.",
    default="~/.os-pulse/manifests.db",
)
@click.option(
    "--transport",
    type=click.Choice(["stdio", "http"]),
    default="stdio",
    help="Standard input and output, or Streamable HTTP at /mcp.",
)
@click.option(
    "--host", default="127.0.0.1", metavar="HOST", help="Any but loopback needs a bearer token."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=4710, metavar="N", help="0 takes a free one."
)
@click.option(
    "--bearer-token",
    envvar="PULSE_RULES_BEARER_TOKEN",
    show_envvar=True,
    metavar="TOKEN",
    help="What HTTP clients must send. Prefer the variable: other users can see arguments.",
)
@click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warn", "warning", "error"], case_sensitive=False),
    default="info",
    help="How much to write to standard error.",
)
@shared.paths("--choreographies", "Choreographies to hold the registered loops to")
@click.option(
    "--query-timeout",
    "query_seconds",
    type=click.FloatRange(0, 3600, min_open=True),
    default=10,
    metavar="SECONDS",
    help="How long a query_facts statement may run.",
)
@shared.tokens
@shared.rules
@shared.schema_path
@shared.engine
@click.version_option(package_name="pulse-rules", prog_name="pulse-rules")
def serve_command(
    db: str, transport: str, host: str, port: int, bearer_token: str | None, **options: Any
) -> Exit:
    """Serve the registry, the signals and every check over MCP, in place of os-pulse.

    \b
    Example: pulse-rules serve --db ~/.os-pulse/manifests.db
    """
    _require_sdk()
    from ..server.http import Address
    from ..server.serve import IN_MEMORY, serve
    from ..server.settings import Settings

    log_level = options.pop("log_level")
    for name in ("tokens", "rules", "choreographies"):
        options[name] = tuple(map(_absolute, options[name]))
    if options["schema_path"] is not None:
        options["schema_path"] = _absolute(options["schema_path"])
    settings = Settings(db if db == IN_MEMORY else _absolute(db), **options)
    serve(settings, Address(host, port, bearer_token) if transport == "http" else None, log_level)
    return Exit.OK


def _absolute(path: str) -> str:
    """A client starts the server with no shell to expand `~`."""
    return os.path.abspath(os.path.expanduser(path))


def _require_sdk() -> None:
    from importlib.metadata import version

    try:
        installed = version("mcp") if find_spec("mcp") else None
    except ImportError:
        installed = None
    if installed is None or installed.partition(".")[0] != _SDK_MAJOR_VERSION:
        found = "it is not installed" if installed is None else f"this is {installed}"
        raise UsageError(
            f"`serve` needs version {_SDK_MAJOR_VERSION} of the MCP SDK, and {found}; install the "
            "extra pulse-rules[mcp], as with `pip install '.[mcp]'` in a clone"
        )


COMMANDS = (serve_command,)
