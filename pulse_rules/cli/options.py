"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])

report_format = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"]),
    default="text",
    help="The report's form.",
)
explain = click.option("--explain", is_flag=True, help="Add each finding's derivation.")
strict = click.option("--strict", is_flag=True, help="Fail on warnings too.")
tokens = click.option(
    "--tokens", multiple=True, metavar="FILE", help="A registry of vendor tokens. May be repeated."
)
schema_path = click.option(
    "--schema-path",
    metavar="FILE",
    help="A JSON Schema to use in place of the v0.2 manifest schema.",
)
engine = click.option(
    "--engine",
    type=click.Choice(["duckdb", "pydatalog"]),
    default="duckdb",
    help="The evaluator that runs the rules.",
)
max_findings = click.option(
    "--max-findings",
    type=click.IntRange(min=0),
    default=100,
    metavar="N",
    help="Show this many findings of each rule; 0 shows all.",
)


def manifests(what: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--manifests", multiple=True, metavar="PATH", help=f"{what}. May be repeated."
    )
