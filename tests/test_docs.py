"""The manual's examples are run, and its lists are held to the code."""

import json
import re
import shlex
import shutil

import pytest

import pulse_rules
from pulse_rules.cli.entry import commands
from pulse_rules.packs.registry import load_rulebook
from pulse_rules.server.interface import INTERFACE
from scripts import run_manual

from .builders import ROOT, SHARED, needs_shared
from .datalog.support import model

PAGES = {path: path.read_text("utf-8") for path in run_manual.PAGES}
COMMANDS = commands.commands


def blocks(language):
    return [
        b for text in PAGES.values() for b in re.findall(rf"```{language}\n(.*?)```", text, re.S)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if "```console" in text], ids=lambda p: p.name
)
def test_commands_print_what_is_shown(page):
    assert run_manual.as_run(page) == PAGES[page]


@pytest.mark.slow
def test_the_recipes_for_other_machines_work_in_a_sample_repository(cli, folder, commit):
    recipes = "".join([*blocks("sh"), *blocks("yaml")])
    shown = re.findall(r"(?:^|&& |run: |- )pulse-rules ((?:check|compat) [^#\n]*)", recipes, re.M)
    shutil.copytree(ROOT / "manifests", "manifests")
    commit({"pulse-rules.toml": 'paths = ["manifests"]'})
    ending = [each.replace("$BASE", "HEAD") for each in shown if "--watch" not in each]
    assert len(ending) >= 4
    assert [each for each in ending if cli(*shlex.split(each))[0]] == []


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_every_help_has_an_example_that_its_command_accepts(cli, name):
    pattern = r'Example: .*?pulse-rules (.*?)(?:\)"| > .*)?$'
    examples = re.findall(pattern, cli(*name.split(), "--help")[1], re.M)
    assert examples
    for command, *arguments in map(shlex.split, examples):
        assert command == (name or command)
        COMMANDS[command].make_context(command, arguments)


def test_the_readme_lists_every_test_and_command():
    readme = PAGES[ROOT / "README.md"]
    tests = [f"{test} {title}" for test, title in load_rulebook().titles.items()]
    assert len(tests) == 23
    assert [each for each in (*tests, *map("`{}`".format, COMMANDS)) if each not in readme] == []


@needs_shared
def test_the_migration_page_types_the_published_quick_start():
    """Steps 1 and 2, with nothing that is particular to this manifest."""
    manifest = json.loads((SHARED / "public/wild/readme-quick-start.json").read_text())
    graph = pulse_rules.derive(manifest).automaton
    closure = manifest["closure"]["from_phase"], manifest["closure"]["to_phase"]
    typed = manifest | {"pulse_protocol_version": "0.2", "version": "0.2.0"}
    typed["phases"] = [
        each | {"successors": [q for p, q in (*graph.edges, closure) if p == each["id"]]}
        for each in manifest["phases"]
    ]
    tests = pulse_rules.check(typed).subjects[0].tests
    assert {tests[f"T{number}"] for number in range(13, 20)} == {"pass"}
    assert pulse_rules.compat(manifest, typed).ok


@pytest.mark.parametrize("block", blocks("python"), ids=lambda block: block.partition("\n")[0])
def test_python_examples_hold(block, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "assert " in block
    exec(block, {})


def test_the_datalog_example_runs():
    assert model(blocks("prolog")[0], road=[("a", "b", 1)]).rows("one_way") == [("a", "b")]


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for target, _, heading in re.findall(r"\]\((?!http)([^)#]+)(#([^)]+))?\)", text):
            path = (page.parent / target).resolve()
            assert path.exists()
            titles = re.findall(r"^#+ (.*)", PAGES[path].lower(), re.M) if heading else [""]
            assert heading in (re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles)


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
