"""The commands for those who read and write rules."""

from typing import Any

import click

from ..errors import UsageError
from . import options as shared
from .completion import files, rules_or_relations
from .configuring import with_config
from .output import Exit, complain, palette, write, write_bytes


@click.command("test")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", shell_complete=files)
@shared.form("text", "json")
@click.option("--strict", is_flag=True, help="Fail if some rule never fires.")
@shared.pack
@shared.pack_options
@shared.tokens
@shared.rules
@shared.engine
@shared.config
def test_command(paths: tuple[str, ...], form: str, **options: Any) -> Exit:
    """Run the example cases of your own rules, and name the rules that never fire.

    The cases for NAME.dl are in NAME.test.yaml beside it. Each PATH is either file, or a folder.

    \b
    Example: pulse-rules test house-rules/
    """
    from ..commands.query.rule_tests import run_rule_tests
    from ..reporting.json_report import dumps, rule_tests_as_json
    from ..reporting.query_text import rule_test_lines

    # A case lists all its findings, so the configuration's other rules are kept out of it.
    rules = options.pop("rules")
    with_config(options)
    report = run_rule_tests(*paths, rules=rules, **options)
    if form == "json":
        write_bytes(dumps(rule_tests_as_json(report)))
    else:
        write(rule_test_lines(report, palette()))
    return Exit.OK if report.ok else Exit.FAILED


@click.command("rules")
@click.argument("name", required=False, shell_complete=rules_or_relations)
@shared.form("text", "json")
@shared.pack
@shared.rules
@shared.config
def rules_command(name: str | None, form: str, **options: Any) -> Exit:
    """List the rules, or show one with its reason, its text and an example.

    NAME is a rule, or a test such as T16.

    \b
    Example: pulse-rules rules linear-token-lost
    """
    from ..commands.query.catalogue import open_catalogue
    from ..reporting.catalogue_text import rule_as_json, rule_index, rule_lines
    from ..reporting.json_report import dumps

    with_config(options)
    catalogue = open_catalogue(**options)
    entries = catalogue.rules() if name is None else catalogue.rules_named(name)
    if form == "json":
        write_bytes(dumps(list(map(rule_as_json, entries))))
    else:
        write(rule_index(entries) if name is None else rule_lines(entries, palette()))
    return Exit.OK


@click.command("relations")
@click.argument("name", required=False, shell_complete=rules_or_relations)
@click.option("--all", "everything", is_flag=True, help="Also list those that may change.")
@shared.form("text", "json")
@shared.pack
@shared.rules
@shared.config
def relations_command(name: str | None, everything: bool, form: str, **options: Any) -> Exit:
    """List the relations that queries and rules can read, or show one's columns.

    \b
    Example: pulse-rules relations connection
    """
    from ..commands.query.catalogue import open_catalogue
    from ..reporting.catalogue_text import relation_as_json, relation_index, relation_lines
    from ..reporting.json_report import dumps

    with_config(options)
    catalogue = open_catalogue(**options)
    entries = (
        catalogue.relations(everything=everything) if name is None else [catalogue.relation(name)]
    )
    if form == "json":
        write_bytes(dumps(list(map(relation_as_json, entries))))
    else:
        write(relation_index(entries) if name is None else relation_lines(entries[0], palette()))
    return Exit.OK


@click.command("packs")
def packs_command() -> Exit:
    """List the rule packs, with what each reads and its options.

    \b
    Example: pulse-rules packs
    """
    from ..packs.registry import find_pack, pack_names
    from ..reporting.catalogue_text import pack_lines

    status = Exit.OK
    for name in pack_names():
        try:
            write(pack_lines(find_pack(name), palette()))
        except UsageError as error:
            complain(error)
            status = Exit.BAD_INPUT
    return status


COMMANDS = (test_command, rules_command, relations_command, packs_command)
