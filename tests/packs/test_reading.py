"""How a pack's files may be saved, and what a report may show of them."""

import gzip
import json
import subprocess
import sys

import pytest

import pulse_rules

from . import dialogica_cases as dlg
from . import mnemoverse_cases as mne
from .case import as_lines
from .samples import FAULTS, INPUTS, NEW_PACKS, places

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
        *(
            (b"{} {}", "syntax-error"),
            (b'{"a": 1,}', "syntax-error"),
            (b"// a", "syntax-error"),
            (b"\r1", "syntax-error"),
            (b"{", "syntax-error"),
            (b"[" * 99, "syntax-error"),
        ),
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


SECRET = 'swordfish \\" swordfish'
TELLING = mne.reply(9999, text=SECRET)
LEAKS = {
    "as it should be": json.dumps(TELLING),
    "cut short": json.dumps(TELLING)[:-12],
    "half a character": json.dumps(mne.reply(1, text=SECRET + "\ud83d")),
    "a list": json.dumps(mne.reply(1, text=[SECRET])),
    "an object": json.dumps(mne.reply(1, text={"body": SECRET})),
    "bare strings": json.dumps(mne.reply(fragments=[SECRET, SECRET])),
    "encoded twice": json.dumps(TELLING | {"payload": json.dumps(TELLING["payload"])}),
    "with a key missing": json.dumps(mne.reply(fragments=[{"text": SECRET}])),
}


@pytest.mark.parametrize("line", LEAKS.values(), ids=list(LEAKS))
def test_no_report_repeats_a_fragment_s_text(cli, folder, line):
    log = folder("trace.jsonl", as_lines([mne.request(privacy_mode="block")]) + line)
    for form in ("text", "json"):
        status, output, _ = cli("check", "--pack", "mnemoverse", log, "--explain", "--format", form)
        assert (status in (1, 2), "fish" in output) == (True, False)
