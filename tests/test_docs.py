"""The manual's examples are run, and its lists are held to the code."""

import ast
import re
import shlex

import pytest

import pulse_rules
from pulse_rules.checking.rulebook import load_rulebook
from pulse_rules.serving.interface import INTERFACE

from .builders import ROOT
from .datalog.support import model

PAGES = {
    path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*"))]
}
LAYERS = [
    *("datalog", "reading", "validation", "tokens", "predicates"),
    *("lowering", "traces", "storing", "packs", "checking", "auditing", "comparing", "querying"),
    *("reporting", "serving", "cli"),
]


def blocks(language):
    return [
        b for text in PAGES.values() for b in re.findall(rf"```{language}\n(.*?)```", text, re.S)
    ]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.partition("\n")[0])
def test_commands_print_what_is_shown(cli, block):
    command, _, shown = block.partition("\n")
    assert cli(*shlex.split(command)[2:])[1] == shown


@pytest.mark.parametrize("block", blocks("python"), ids=lambda block: block.partition("\n")[0])
def test_python_examples_hold(block):
    assert "assert " in block
    exec(block, {})


def test_the_datalog_example_runs():
    assert model(blocks("prolog")[0], road=[("a", "b", 1)]).rows("one_way") == [("a", "b")]


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, _, heading in re.findall(r"\]\((?!http)([^)#]+)(#([^)]+))?\)", text):
            path = (page.parent / target).resolve()
            assert path.exists()
            assert not heading or f"# {heading.replace('-', ' ')}\n" in PAGES[path].lower()


def test_every_rule_and_public_function_is_documented():
    manual = "".join(PAGES.values())
    rules = [kind.rule for kind in load_rulebook().kinds.values()]
    functions = [name for name in pulse_rules.__all__ if name.islower()]
    assert [name for name in rules + functions if f"`{name}" not in manual] == []


def test_every_tool_and_resource_is_documented():
    uris = [each["uri"] for each in INTERFACE["resources"]]
    uris += [each["uriTemplate"] for each in INTERFACE["resource_templates"]]
    page = PAGES[ROOT / "docs/mcp.md"]
    assert [name for name in [*INTERFACE["tools"], *uris] if f"`{name}`" not in page] == []


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    imported = {
        node.module.partition(".")[0]
        for path in (ROOT / "pulse_rules" / layer).glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == 2
    }
    assert imported.isdisjoint(LAYERS[LAYERS.index(layer) :])
    assert layer != "datalog" or not imported
