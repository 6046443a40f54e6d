"""What holds of all the formats alike."""

import json
import os
import re
import stat
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

import pulse_rules
from pulse_rules.reporting.formats import FORMATS

from ..analysis.samples import leaky
from ..builders import LINEAR, ROOT, loop, phase, send
from .samples import FAILING, HOSTILE, TRIAGE

pytestmark = pytest.mark.sampled(one_in=6)

SCHEMA = json.loads((ROOT / "schemas/pulse-rules-report.v1.json").read_text())
EVERY_FORMAT = pytest.mark.parametrize("form", FORMATS)


def closed(schema):
    """So that a field which the schema leaves out is refused."""
    if not isinstance(schema, dict):
        return schema
    shut = {"additionalProperties": False} if "required" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | shut


@pytest.mark.parametrize("name", FAILING)
def test_each_format_has_the_findings_the_status_and_the_same_bytes(cli, name):
    report = json.loads(cli(*FAILING[name], "--format", "json")[1])
    for form in FORMATS:
        status, output, error = first = cli(*FAILING[name], "--format", form)
        assert (status, error) == (1, "")
        assert all(rule in output for rule in report["counts"])
        assert form not in ("html", "sarif") or cli(*FAILING[name], "--format", form) == first


@pytest.mark.parametrize("name", FAILING)
def test_the_json_report_meets_its_schema(cli, folder, name):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    for more in ([], ["--write-baseline", "base.json", "--explain"]):
        report = json.loads(cli(*FAILING[name], "--format", "json", *more)[1])
        jsonschema.validate(report, SCHEMA if name in ("brunch", "dialogica") else closed(SCHEMA))
    assert report["suppressed"]
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(report | {"ok": "yes"})


def hostile_runs(folder):
    name = HOSTILE.replace("/", "") if os.name == "posix" else "a"
    wired = loop(
        phase("a:retrieve > b", emits=LINEAR),
        {"id": "b", "kind": "custom", "custom_kind": HOSTILE, "successors": ["a"]},
        connections=[send("a", LINEAR, HOSTILE, when=HOSTILE, name=HOSTILE)],
    )
    old = folder(f"loops/{name}.json", wired)
    new = folder("new.json", wired | {"connections": []})
    folder("loops/invalid.json", {"loop_id": HOSTILE, "version": HOSTILE, HOSTILE: 1})
    step = {"step": 1, "from": "acme.main", "to": "acme.b", "token": LINEAR, "guard": HOSTILE}
    parties = {"participants": ["acme.main", "acme.b"], "global_type": [step]}
    folder("loops/talk.json", {"choreography_id": "acme.talk", "version": "1.0.0", **parties})
    events = [
        {"trace_id": HOSTILE, "loop_id": "acme.main", "phase_id": HOSTILE, "time": 1e9},
        {"trace_id": HOSTILE, "loop_id": HOSTILE, "phase_id": "a", "consumed": [HOSTILE]},
    ]
    log = folder("log.jsonl", "\n".join(map(json.dumps, events)))
    ignore = f"[[ignore]]\npath = '*'\nrules = 'T12'\nreason = {json.dumps(HOSTILE)}"
    config = ("--config", folder("own.toml", ignore))
    return [("check", "loops", *config), ("audit", log, "--manifests", old), ("compat", old, new)]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@EVERY_FORMAT
def test_users_text_stays_text(folder, cli, form):
    for arguments in hostile_runs(folder):
        status, output, _ = cli(*arguments, "--format", form, "--explain")
        assert status == 1
        shown = {
            "json": lambda text: str(json.loads(text)),
            "sarif": lambda text: str(json.loads(text)),
            "junit": lambda text: "".join(ElementTree.fromstring(text).itertext()),
            "html": lambda text: Page(text).text,
        }.get(form, str)(output)
        assert "<script>alert(1)</script>]]>" in shown.replace("\\", "")
        assert not re.search("[\x00-\x09\x0b-\x1f]", output)
        assert form in ("json", "sarif") or "\u202e" not in output
        assert "\n::error::x" not in output
        assert form != "html" or Page(output).tags.count("script") == 1
        if form == "github":
            command = r"::(error|warning|notice) \w+=[^:,]*(,\w+=[^:,]*)*::.*"
            assert all(re.fullmatch(command, line) for line in output.splitlines())


@EVERY_FORMAT
def test_a_name_that_is_not_utf_8_and_a_file_that_cannot_be_read(folder, cli, form):
    folder(os.fsdecode(b"caf\xe9.json"), leaky())
    folder("broken.json", "{")
    status, output, _ = cli("check", ".", "--format", form)
    assert (status, "syntax-error" in output, "linear-token-lost" in output) == (2, True, True)


@EVERY_FORMAT
def test_findings_that_are_cut_short_or_suppressed_are_owned_up_to(folder, cli, form):
    for number in range(3):
        folder(f"{number}.json", leaky(f"acme.n{number}"))
    folder("pulse-rules.toml", "ignore = [{path = '0.json', reason = 'retired soon'}]")
    output = cli("check", "--format", form, "--max-findings", 1)[1]
    assert "retired soon" in output
    assert form == "json" or "--max-findings 0 shows all" in output


@EVERY_FORMAT
def test_python_renders_what_the_command_prints(cli, form):
    report = pulse_rules.check(TRIAGE, illustrate=True, explain=True)
    assert (
        pulse_rules.render(report, form) == cli("check", TRIAGE, "--explain", "--format", form)[1]
    )
    assert "linear-token-lost" in pulse_rules.render(pulse_rules.check(leaky()), form)


def test_an_unknown_format_is_refused():
    with pytest.raises(pulse_rules.UsageError, match="there is no format `xml`"):
        pulse_rules.render(pulse_rules.check(loop()), "xml")


@pytest.mark.slow
def test_output_takes_the_report_and_the_terminal_gets_the_text(folder, cli):
    Path(folder("out/report.html", "old")).chmod(0o600)
    result = cli("check", TRIAGE, "--format", "html", "--output", "out/report.html")
    assert result == cli("check", TRIAGE)
    assert Path("out/report.html").read_text("utf-8") == cli("check", TRIAGE, "--format", "html")[1]
    assert os.listdir("out") == ["report.html"]
    assert stat.S_IMODE(os.stat("out/report.html").st_mode) == 0o600


@pytest.mark.parametrize("path", ["a.json", "."])
def test_output_never_replaces_an_input(folder, cli, path):
    before = Path(folder("a.json", leaky())).read_text()
    status, _, error = cli("check", path, "--output", "a.json")
    assert (status, "is an input" in error) == (2, True)
    assert (Path("a.json").read_text(), os.listdir()) == (before, ["a.json"])


def test_a_run_that_fails_leaves_the_last_output(folder, cli):
    folder("report.txt", "old")
    assert cli("check", ".", "--output", "report.txt")[0] == 2
    assert (Path("report.txt").read_text(), os.listdir()) == ("old", ["report.txt"])
