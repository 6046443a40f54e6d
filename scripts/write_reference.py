"""Writes the reference pages, and the example of each rule. A test fails if one is out of date.

.venv/bin/python -m scripts.write_reference
"""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from pulse_rules.commands.query.catalogue import EXAMPLES, open_catalogue
from pulse_rules.commands.query.cookbook import recipes
from pulse_rules.reporting.catalogue_text import signature

from .rule_examples import BY_PACK, examples_text, pack_examples_text

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by `python -m scripts.write_reference`. Edit the comments in {}. -->"


def rules_page() -> Iterator[str]:
    yield from ("# Rules", "", NOTICE.format("rules/"), "")
    yield "`pulse-rules rules NAME` prints a rule's text, and an example that fires it."
    for test, entries in groupby(open_catalogue().rules(), key=lambda entry: entry.kind.test):
        if not re.fullmatch(r"T\d\d", test) or test == "T01":
            title = {"T01": "Tests", "lint": "Lints"}.get(test, f"Replacing a loop: {test}")
            yield from ("", f"## {title}", "", "| Rule | Test | Why |", "|---|---|---|")
        for kind, reason, clauses, _ in entries:
            link = f"[`{kind.rule}`](../{clauses[0].position.path})"
            note = ", a warning" * (kind.severity == "warning" and test != "lint")
            yield f"| {link} | {test}{note} | {reason} |"


def relations_page() -> Iterator[str]:
    yield from ("# Relations", "", NOTICE.format("facts/ and rules/"), "")
    yield "These keep their names and columns from one release to the next. [SQL](sql.md), goals"
    yield "and [your own rules](own-rules.md) all read them. Several columns recur:"
    entries = open_catalogue().relations()
    columns = [column for entry in entries for column in entry.columns]
    common = {column: None for column in columns if columns.count(column) > 2}
    yield from ("", "| Column | Type | Holds |", "|---|---|---|")
    yield from (f"| `{name}` | {type_} | {note} |" for name, type_, note in common)
    for entry in entries:
        yield from ("", f"### `{signature(entry)}`", "", entry.description)
        own = [f"- `{c.name}` ({c.type}): {c.note}" for c in entry.columns if c not in common]
        yield from ["", *own] if own else []


def cookbook_page() -> Iterator[str]:
    yield from ("# Cookbook", "", NOTICE.format("facts/pulse/cookbook/"), "")
    yield "Run one with `pulse-rules sql --recipe NAME PATH...`, or start your own query from it."
    yield from ("", "| Name | Question |", "|---|---|")
    for recipe in recipes():
        link = f"[`{recipe.name}`](../facts/pulse/cookbook/{recipe.name}.sql)"
        yield f"| {link} | {recipe.question} |"


def generated() -> dict[str, str]:
    """By path."""
    pages = {"rules": rules_page(), "relations": relations_page(), "cookbook": cookbook_page()}
    texts = {f"docs/{name}.md": "\n".join([*lines, ""]) for name, lines in pages.items()}
    texts |= {f"rules/{pack}/{EXAMPLES}": pack_examples_text(pack) for pack in BY_PACK}
    return {f"rules/pulse/{EXAMPLES}": examples_text(), **texts}


if __name__ == "__main__":
    for path, text in generated().items():
        (ROOT / path).write_text(text, "utf-8")
