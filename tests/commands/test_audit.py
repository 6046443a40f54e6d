import json
import os
import pty
import select
import signal
import subprocess
import sys
import tempfile
import termios

import pytest

import pulse_rules
from pulse_rules.cli import progress

from ..builders import ROOT, hear_ctrl_c, loop, phase
from ..rules.trace.case import event, trace
from ..rules.trace.containers import lines

COMMAND = [sys.executable, "-m", "pulse_rules", "audit"]
CHAIN = loop("a:retrieve > b", "b > c", "c > a")


def many(*shapes):
    """`(count, phases)` pairs, as that many traces each."""
    return [
        each
        for count, phases in shapes
        for number in range(count)
        for each in trace(phases, name=f"{phases} {number}")
    ]


@pytest.fixture
def audit(folder, cli):
    def run(events, *options, manifest=CHAIN):
        log = folder("log.jsonl", events if isinstance(events, bytes) else lines(events))
        return cli("audit", log, "--manifests", folder("loop.json", manifest), *options)

    return run


def test_the_clean_example_passes_for_all_five_reference_loops(engine):
    report = pulse_rules.audit(ROOT / "examples" / "clean.jsonl", ROOT / "manifests", engine=engine)
    verdicts = [[each.tests[test] for test in ("T21", "T22", "T23")] for each in report.subjects]
    assert (verdicts, report.findings) == ([["pass"] * 3] * 5, ())
    assert not any(each.unexercised_phases for each in report.subjects)


@pytest.mark.slow
def test_exit_statuses(audit):
    slow = loop(phase("a:retrieve > b", latency=1), "b > a")
    warned = trace(event("a", duration_ms=2), "b")
    assert audit(trace("a b", at=0))[0] == audit(warned, manifest=slow)[0] == 0
    assert audit(trace("a c"))[0] == audit(warned, "--strict", manifest=slow)[0] == 1
    assert audit(lines(trace("a c")) + b"?")[0] == audit(b"")[0] == 2
    assert audit(trace("a b c"), manifest="{")[0] == 2


def test_the_options_move_the_clock(audit):
    events, later = trace("b", at=0), ("--as-of", "2026-04-10T14:00:00+01:30")

    def counts(*options):
        return json.loads(audit(events, "--format", "json", *options)[1])["counts"]

    assert counts(*later) == {"illegal-start": 1}
    assert counts(*later, "--run-timeout", "29m59s", "--partial") == {"run-unfinished": 1}
    assert counts("--as-of", "2026-04-11", "--partial") == {"run-unfinished": 1}


def test_counts_are_exact_and_the_commonest_deviation_is_first(audit):
    events = many((3, "a b b c"), (700, "a b c"), (250, "a c"), (47, "b c"))
    report = json.loads(audit(events, "--format", "json")[1])
    [subject] = report["subjects"]
    assert report["counts"] == subject["counts"] == {"illegal-start": 47, "illegal-step": 253}
    assert len(report["findings"]) == 147
    assert [(d["pattern"], d["count"], d["first"]["line"]) for d in report["deviations"]] == [
        ("a → c", 250, 2114),
        ("starts at b", 47, 2613),
        ("b → b", 3, 3),
    ]
    assert report["traces"] == subject["traces"]
    assert report["traces"] == {
        "total": 1000,
        "conforming": 700,
        "deviating": 300,
        "unchecked": 0,
        "open": 0,
        "conforming_share": 0.7,
    }
    assert subject["unexercised_edges"] == [["c", "a"]]

    text = audit(events)[1]
    assert "700 of 1,000 traces conform (70%)" in text
    assert text.index("a → c") < text.index("starts at b") < text.index("error[T21 illegal-step]")
    assert text.count("error[T21 illegal-step]") == 5
    assert "illegal-step: 5 of 253 shown" in text


def test_one_fault_in_many_is_not_rounded_away(audit):
    assert "(99.9%)" in audit(many((2999, "a b c"), (1, "a c")))[1]


def test_what_was_set_aside_is_said(audit):
    run = [each | {"seq": n} for n, each in enumerate(trace("a~ a b c", at=0, host="h"))]
    events = [*run * 2, {"specversion": "1.0", "type": "com.other"}]
    text = audit(lines(events) + b"?")[1]
    assert "fields not read: host" in text
    assert "4 exact repeats, 1 superseded `running` event, 1 foreign event, 1 unreadable" in text


def test_a_long_trace_shows_its_last_events(audit):
    events = trace("a b c " * 1000, "a c")
    [finding] = json.loads(audit(events, "--format", "json")[1])["findings"]
    assert (len(finding["witness"]["run"]), finding["witness"]["position"]) == (50, 3002)
    assert "= run: (2,982 earlier) → a → b" in audit(events)[1]


def test_users_text_stays_text(audit):
    nasty = "x'); DROP TABLE logged; --\x1b[31m\n$1 {Phase} \u202e"
    first = event(nasty, emits=[nasty], **{nasty: 1})
    events = [*trace(first, name=nasty), *trace("a", name=nasty, loop=nasty)]
    status, text, _ = audit(events, "--explain")
    assert status == 1
    assert "\x1b" not in text
    assert "\u202e" not in text
    report = json.loads(audit(events, "--format", "json")[1])
    assert {each["witness"]["trace_id"] for each in report["findings"]} == {nasty}


def test_violations_never_replace_an_input_or_leave_half_a_file(audit, folder, tmp_path):
    for target in ("./log.jsonl", "loop.json", "missing/out.jsonl", "-"):
        status, output, error = audit(trace("a c"), "--emit-violations", target)
        assert (status, output, target in error) == (2, "", True)
    assert (tmp_path / "log.jsonl").read_bytes() == lines(trace("a c"))
    folder("out.jsonl", "earlier")
    assert audit(b"", "--emit-violations", "out.jsonl")[0] == 2
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert audit(trace("a b c"), "--emit-violations", "out.jsonl")[0] == 0
    assert (tmp_path / "out.jsonl").read_text() == ""
    assert sorted(os.listdir()) == ["log.jsonl", "loop.json", "out.jsonl"]


def test_a_memory_limit_changes_no_result_and_leaves_no_file(audit, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    events = many((2000, "a b c"), (9, "a c"))
    assert audit(events, "--memory-limit", "128MB") == audit(events)
    status, _, error = audit(events, "--memory-limit", "1MB")
    assert (status, "raise --memory-limit" in error) == (2, True)
    assert list(scratch.iterdir()) == []


def test_a_plain_file_needs_no_temporary_folder(audit, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert audit(trace("a c"))[0] == 1


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_audit_leaves_nothing_behind(stop, tmp_path):
    process = subprocess.Popen(
        [*COMMAND, "-", "--emit-violations", tmp_path / "out.jsonl"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=hear_ctrl_c,
    )
    # A pipe holds less than this, so the audit is reading by the time the write returns.
    process.stdin.write(lines([event("a")]) * 100_000)
    process.stdin.flush()
    assert len(list(tmp_path.iterdir())) == 2
    process.send_signal(stop)
    assert process.wait(30) == 130
    assert (process.communicate()[1].strip(), list(tmp_path.iterdir())) == (b"", [])


def test_progress_is_reported_stage_by_stage(folder):
    calls = []
    log = folder("log.jsonl", lines(trace("a c")))
    pulse_rules.audit(log, CHAIN, emit_violations=list, progress=lambda *call: calls.append(call))
    ends = {stage: (done, total) for stage, done, total in calls}
    assert list(ends) == ["reading", "checking", "writing"]
    assert all(done == total > 0 for done, total in ends.values())


def test_the_bar_is_shown_on_a_terminal_alone(audit, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert audit(trace("a b c"))[2] == ""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with open(terminal, "w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        with progress.progress_bar() as show:
            show("reading", 1, 2)
        assert select.select([screen], [], [], 10)[0]
        assert b"reading:  50%" in os.read(screen, 4096)
    os.close(screen)


@pytest.mark.parametrize(
    ("middle", "status", "rules"),
    [
        (b'{"trace_id": "t", "phase_id": "b", "lo\n', "pending", {"syntax-error"}),
        (b"\0\0\0\n", "pending", {"syntax-error"}),
        (
            b'{"trace_id": "other", "phase_id": "b", "seq": "x"}\n',
            "fail",
            {"invalid-event", "illegal-step"},
        ),
    ],
)
def test_a_step_across_an_unreadable_line_is_pending(folder, middle, status, rules):
    first, last = (lines([each]) for each in trace("a c", name="t"))
    report = pulse_rules.audit(folder("log.jsonl", first + middle + last), CHAIN)
    assert (report.subjects[0].tests["T21"], set(report.counts)) == (status, rules)


def test_clock_skew_is_a_length_of_time(audit):
    assert audit(trace("a b c"), "--clock-skew", "250ms")[0] == 0
    status, _, error = audit(trace("a b c"), "--clock-skew", "soon")
    assert (status, "soon" in error) == (2, True)
