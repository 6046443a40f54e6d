"""The options that several commands share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def form(*choices: str) -> Callable[[_Command], _Command]:
    """The first is the default."""
    choice = click.Choice(choices)
    return click.option(
        "--format", "form", type=choice, default=choices[0], help="The output's form."
    )


explain = click.option("--explain", is_flag=True, help="Add each finding's derivation.")
strict = click.option("--strict", is_flag=True, help="Fail on warnings too.")
tokens = click.option(
    "--tokens", multiple=True, metavar="FILE", help="A registry of vendor tokens. May be repeated."
)
rules = click.option(
    "--rules",
    multiple=True,
    metavar="PATH",
    help="A .dl file of your own rules, or a folder of them. May be repeated.",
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


def _as_options(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> object:
    options: dict[str, list[str]] = {}
    for name, equals, value in (each.partition("=") for each in given):
        if not equals:
            raise click.BadParameter(f"write it as {name}=VALUE")
        options.setdefault(name, []).append(value)
    return options


pack = click.option(
    "--pack", default="pulse", metavar="NAME", help="The rule pack. `pulse-rules packs` lists them."
)
pack_options = click.option(
    "--option",
    "-o",
    "options",
    multiple=True,
    callback=_as_options,
    metavar="NAME=VALUE",
    help="An option of that pack. May be repeated.",
)


def manifests(what: str) -> Callable[[_Command], _Command]:
    return click.option(
        "--manifests", multiple=True, metavar="PATH", help=f"{what}. May be repeated."
    )


def db(what: str) -> Callable[[_Command], _Command]:
    return click.option("--db", metavar="FILE", help=f"{what}, from a file that `load` made.")


def require_input(paths: Sequence[str], options: Mapping[str, Any], name: str) -> None:
    if not paths and options["db"] is None:
        raise click.UsageError(f"Missing argument '{name}', or --db.", click.get_current_context())
