"""What every pack gets from the commands, and how its files may be saved."""

import gzip
import json
import os
import re
import subprocess
import sys

import pytest

import pulse_rules
from pulse_rules import UsageError

from ..builders import ROOT
from . import brunch_cases
from . import dialogica_cases as dlg
from . import mnemoverse_cases as mne
from .case import as_lines

HERE = ROOT / "examples/packs"
INPUTS = {
    "pulse": [ROOT / "examples/triage.pulse.json"],
    "dialogica": [HERE / "dialogue.jsonl"],
    "mnemoverse": [HERE / "context.jsonl"],
    "brunch": [HERE / "ferry.json", HERE / "ferry.md"],
}
FAULTS = {
    "dialogica": ("DLG05", "unauthorized-role", 4),
    "mnemoverse": ("MNE06", "token-budget-exceeded", 3),
    "brunch": ("BRU14", "below-required-precision", 19),
}
NEW_PACKS = pytest.mark.parametrize("pack", FAULTS)


def places(report):
    return [(each.test, each.rule, each.location.line) for each in report.findings]


@NEW_PACKS
def test_a_report_has_a_derivation_down_to_lines(cli, pack):
    status, output, _ = cli("check", "--pack", pack, *INPUTS[pack], "--explain", "--format", "json")
    report = json.loads(output)
    [finding] = report["findings"]
    assert (status, report["pack"]) == (1, pack)
    assert (finding["test"], finding["rule"], finding["location"]["line"]) == FAULTS[pack]
    premises = [premise for step in finding["derivation"] for premise in step["premises"]]
    assert finding["location"] in [each.get("location") for each in premises]
    assert f"by rules/{pack}/" in cli("check", "--pack", pack, *INPUTS[pack], "--explain")[1]


@NEW_PACKS
def test_a_search_takes_a_pack_s_own_files_and_passes_over_the_rest(pack):
    report = pulse_rules.check(HERE, ROOT / "manifests", pack=pack)
    assert places(report) == [FAULTS[pack]]
    assert report.passed_over > 5


@pytest.mark.parametrize(
    ("right", "wrong"), [(right, wrong) for right in INPUTS for wrong in INPUTS if right != wrong]
)
def test_a_file_of_another_pack_is_sent_there(cli, right, wrong):
    for path in INPUTS[right]:
        for command in (["check"], ["sql", "select 1"]):
            status, output, error = cli(*command, "--pack", wrong, path)
            assert (status, f"--pack {right}" in output + error) == (2, True)


def test_so_is_a_bare_payload_and_a_log_given_to_audit_or_load(cli, folder):
    pasted = folder("pasted.json", mne.request()["payload"])
    assert "--pack mnemoverse" in cli("check", pasted)[1]
    assert "--pack dialogica" in cli("audit", *INPUTS["dialogica"])[1]
    assert "--pack brunch" in cli("load", INPUTS["brunch"][0], "--db", "facts.duckdb")[2]
    assert "--pack pulse" in cli("check", "--pack", "dialogica", ROOT / "examples/clean.jsonl")[1]


@NEW_PACKS
def test_every_relation_can_be_queried_and_the_public_ones_are_described(cli, pack):
    relations = json.loads(cli("relations", "--pack", pack, "--all", "--format", "json")[1])
    names = [each["relation"] for each in relations]
    connection = pulse_rules.connect(*INPUTS[pack], pack=pack, relations=names)
    assert connection.execute("SELECT test, rule, line FROM finding").fetchall() == [FAULTS[pack]]
    failed = connection.execute("SELECT file, test FROM verdict WHERE status = 'fail'").fetchall()
    assert failed == [(str(INPUTS[pack][0]), FAULTS[pack][0])]
    page = (ROOT / f"docs/{pack}.md").read_text("utf-8")
    for each in (each for each in relations if each["public"]):
        assert each["description"]
        assert all(column["note"] for column in each["columns"]), each["relation"]
        assert (
            each["relation"] in ("checked", "verdict", "finding") or f"`{each['relation']}`" in page
        )
        connection.execute(f"SELECT * FROM {each['relation']}")


@NEW_PACKS
def test_every_rule_has_a_reason_an_example_and_a_place_in_the_manual(cli, pack):
    page = (ROOT / f"docs/{pack}.md").read_text("utf-8")
    for rule in json.loads(cli("rules", "--pack", pack, "--format", "json")[1]):
        assert rule["reason"].endswith(".")
        assert rule["example"]
        assert re.search(f"^. {rule['test']} .*`{rule['rule']}`", page, re.MULTILINE)


@pytest.mark.parametrize(
    ("pack", "holds", "fails", "obstacle"),
    [
        ("dialogica", 'sender_role(4, "assistant")', "stale_pulse(4)", "is false"),
        ("mnemoverse", "token_budget_exceeded(3)", "chunk_while_paused(5)", "in the end"),
        ("brunch", 'in_slice("crossing:north")', "complete()", "failed("),
    ],
)
def test_why_and_why_not(cli, pack, holds, fails, obstacle):
    status, output, _ = cli("why", holds, "--pack", pack, *INPUTS[pack])
    assert (status, f"{INPUTS[pack][0]}:" in output) == (0, True)
    status, output, _ = cli("why-not", fails, "--pack", pack, *INPUTS[pack])
    assert (status, obstacle in output) == (0, True)
    with pytest.raises(UsageError, match="was not read"):
        pulse_rules.why('checked("other", _)', *INPUTS[pack], pack=pack)


OWN_RULES = {
    "dialogica": ("odd(File, Line) :- witnessed(File, Line, _).", 5),
    "mnemoverse": ('odd(File, Line) :- signal(File, _, Line, "ack", _).', 6),
    "brunch": ('odd(File, Node) :- node(File, Node, "objective").', 8),
}


@NEW_PACKS
def test_a_user_s_rule_runs_and_can_be_tested(cli, folder, pack):
    text, line = OWN_RULES[pack]
    rules = folder("own.dl", f'@warning(message: "in {{File}}") {text}')
    report = pulse_rules.check(*INPUTS[pack], pack=pack, rules=rules, explain=True)
    assert sorted(places(report)) == [FAULTS[pack], ("custom", "odd", line)]
    case = {"name": "fires", "inputs": list(map(str, INPUTS[pack])), "findings": ["odd"]}
    folder("own.test.json", {"cases": [case]})
    assert cli("test", "own.dl", "--pack", pack, "--strict")[0] == 0


def test_a_user_s_finding_starts_with_its_file(cli, folder):
    for head in ("Line", '"elsewhere", Line'):
        rules = folder("own.dl", f'@error(message: "x") odd({head}) :- witnessed(_, Line, _).')
        status, _, error = cli("check", "--pack", "dialogica", HERE, "--rules", rules)
        assert (status, "starts with its file" in error) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--pack", "dialogika", HERE], "did you mean `dialogica`"),
        (["--pack", "dialogica", ROOT / "manifests"], "nothing to check"),
        (["--pack", "dialogica", HERE, "--tokens", "x"], "takes no --tokens"),
        (["--pack", "dialogica", "--db", "x"], "takes no --db"),
        ([HERE, "-o", "accept=x"], "has no option `accept`"),
        (["--pack", "brunch", HERE, "-o", "accept"], "accept=VALUE"),
        (["--pack", "brunch", HERE, "-o", "accept=infered"], "did you mean `inferred`"),
        (["--pack", "brunch", INPUTS["brunch"][0]], "one plugin file"),
        (["--pack", "brunch", INPUTS["brunch"][0], "gone.md"], "gone.md: cannot read"),
        (["--pack", "mnemoverse", HERE, "-o", "contract=reply"], "no contract"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_wrong_usage(cli, arguments, cause):
    status, output, error = cli("check", *arguments)
    assert (status, output, cause in error) == (2, "", True)


SAVED_AS = {
    "a BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@NEW_PACKS
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=list(SAVED_AS))
def test_however_a_file_is_saved(folder, pack, save):
    paths = [folder(path.name, save(path.read_text())) for path in INPUTS[pack]]
    assert places(pulse_rules.check(*paths, pack=pack)) == [FAULTS[pack]]


def test_a_fingerprint_survives_blank_lines_and_the_order_of_keys(folder):
    def check(text):
        [finding] = pulse_rules.check(folder("log.jsonl", text), pack="dialogica").findings
        return finding.location.line, finding.fingerprint

    lines = INPUTS["dialogica"][0].read_text().splitlines()
    line, fingerprint = check("\n".join(lines))
    resorted = (json.dumps(json.loads(each), sort_keys=True) for each in lines)
    assert check("\n \n".join(resorted)) == (2 * line - 1, fingerprint)


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        *((b'{"call":', "syntax-error"), (b"[1]", "syntax-error"), (b"null", "syntax-error")),
        *((b'{"a": 1, "a": 2}', "duplicate-key"), (b'{"a": "\xe9"}', "unreadable-file")),
        *((b"{} {}", "syntax-error"), (b"{", "syntax-error"), (b"[" * 99, "syntax-error")),
        (b'{"a": "' + b"x" * 2**24 + b'"}', "limit-exceeded"),
    ],
    ids=lambda each: repr(each[:12]),
)
@pytest.mark.parametrize("number", [1, 3])
def test_a_line_that_cannot_be_read_loses_no_other(folder, line, rule, number):
    lines = INPUTS["dialogica"][0].read_bytes().splitlines()
    lines.insert(number - 1, line)
    report = pulse_rules.check(folder("log.jsonl", b"\n".join(lines)), pack="dialogica")
    assert places(report) == [("input", rule, number), ("DLG05", "unauthorized-role", 5)]
    assert set(report.subjects[0].tests.values()) == {"fail", "pending"}


@pytest.mark.parametrize(
    ("text", "line"), [("", None), ('[\n{"a": 1},\n{"a": 2}\n]', 1), ('{\n "a": 1\n "b": 2\n}', 3)]
)
def test_a_file_that_is_no_log_is_one_error(cli, folder, text, line):
    report = pulse_rules.check(path := folder("x.json", text), pack="mnemoverse")
    assert places(report) == [("input", "syntax-error", line)]
    assert cli("check", "--pack", "mnemoverse", path)[0] == 2


def test_a_store_that_is_not_json_is_not_complete(folder):
    report = pulse_rules.check(INPUTS["brunch"][1], folder("store.json", "{"), pack="brunch")
    assert places(report) == [("input", "syntax-error", 1)]
    assert report.subjects[0].details["complete"] is False


def test_records_may_be_dicts_or_come_through_a_pipe():
    calls = list(dlg.numbered([dlg.start(), dlg.turn("z")]))
    assert places(pulse_rules.check(calls, pack="dialogica")) == [("DLG10", "sender-not-member", 2)]
    command = [sys.executable, "-m", "pulse_rules", "check", "--pack", "dialogica", "-"]
    piped = subprocess.run(command, input=as_lines(calls), capture_output=True, text=True)
    assert (piped.returncode, "<stdin>:2:" in piped.stdout) == (1, True)


def test_users_text_stays_text(cli, folder):
    key = "'; DROP TABLE x; --\x1b[2J\0{Loop}"
    log = folder("log.jsonl", as_lines(dlg.numbered([dlg.start(), dlg.turn(key)])))
    assert pulse_rules.check(log, pack="dialogica").findings[0].witness["sender"] == key
    assert "\x1b" not in cli("check", "--pack", "dialogica", log, "--explain")[1]


@pytest.mark.parametrize("form", ["text", "json"])
def test_no_report_repeats_a_fragment_s_text(cli, folder, form):
    secret = 'swordfish \\" swordfish'
    lines = as_lines([mne.request(privacy_mode="block"), mne.reply(9999, text=secret)])
    log = folder("trace.jsonl", lines + lines.splitlines()[1][:-12])
    output = cli("check", "--pack", "mnemoverse", log, "--explain", "--format", form)[1]
    assert "text-under-block" in output
    assert "syntax-error" in output
    assert "fish" not in output


def test_what_nothing_examined_is_not_a_pass():
    def statuses(*records):
        return pulse_rules.check(records, pack="mnemoverse").subjects[0].tests

    assert statuses(mne.request(), mne.reply(1))["MNE11"] == "skipped"
    assert statuses(mne.reply(9999)["payload"])["MNE06"] == "skipped"
    assert statuses(mne.request(), mne.reply(1), mne.reply(True))["MNE06"] == "pending"


def test_only_the_first_findings_of_a_long_fault_have_their_lists():
    lines = [mne.stream(), *map(mne.chunk, range(120))]
    findings = pulse_rules.check(lines, pack="mnemoverse", max_findings=0).findings
    assert [len(each.witness["in_flight"]) for each in findings] == [*range(17, 117), 0, 0, 0, 0]
    assert findings[-1].witness["count"] == 120


def test_brunch_s_own_report():
    needs = brunch_cases.says("o", "objective:o:needs", ["boat:B", "boat:a", "boat:gone"])
    captures = [
        needs,
        brunch_cases.says("x", "objective:Z:needs", []),
        *(brunch_cases.says(name, f"boat:{name}:speed", 5, "named") for name in ("B", "a", "far")),
    ]
    report = brunch_cases.model(brunch_cases.store(captures, base=())).check()
    [subject] = pulse_rules.report_as_json(report)["subjects"]
    assert (subject["complete"], subject["pluginVersion"]) == (False, "ferry/1")
    assert subject["sliceNodeIds"] == ["boat:a", "boat:B", "objective:o", "objective:Z"]
    assert [(each["id"], each["nodeId"], each.get("slot")) for each in subject["failures"]] == [
        ("BRU05", "objective:Z", None),
        *(("BRU14", "boat:a", "speed"), ("BRU06", "boat:a", "crew")),
        *(("BRU14", "boat:B", "speed"), ("BRU06", "boat:B", "crew")),
    ]
    [far] = subject["outsideSlice"]
    assert (far["nodeId"], [each["id"] for each in far["open"]]) == ("boat:far", ["BRU14", "BRU06"])
    assert [(each["nodeId"], each["pattern"]) for each in subject["hints"]] == [
        *(("boat:a", "P1"), ("boat:B", "P1"))
    ]


def test_an_installed_package_adds_a_pack(folder, tmp_path):
    """It is the one that the manual shows."""
    page = (ROOT / "docs/packs.md").read_text("utf-8")
    for name, text in re.findall(r"`(chores/[\w./]+)`:\n\n```\w+\n(.*?)```", page, re.S):
        folder(name, text)
    folder("chores-1.dist-info/METADATA", "Name: chores\nVersion: 1\n")
    entries = "[pulse_rules.packs]\nchores = chores:Chores\nbroken = chores:Gone\n"
    folder("chores-1.dist-info/entry_points.txt", entries)
    folder("week.jsonl", as_lines([{"chore": "dishes"}, {"chore": 5}, {"chore": "dishes"}]))

    def run(*arguments):
        result = subprocess.run(
            [sys.executable, "-m", "pulse_rules", *arguments],
            env=os.environ | {"PYTHONPATH": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        return result.returncode, result.stdout + result.stderr

    status, output = run("check", "--pack", "chores", "week.jsonl", "--explain")
    assert status == 1
    assert re.findall(r"error\[(.*)\].*\n.*week.jsonl:(\d)", output) == [
        *(("CHO01 malformed-chore", "2"), ("CHO02 done-twice", "3"))
    ]
    assert "dishes" in run("sql", "from chore", "--pack", "chores", "week.jsonl")[1]
    assert "done_twice(M, Line)" in run("rules", "CHO02", "--pack", "chores")[1]
    assert "--pack chores" in run("check", "week.jsonl")[1]
    status, output = run("packs")
    assert (status, "chores: a log of chores" in output) == (2, True)
    assert "the pack broken cannot be loaded" in output
