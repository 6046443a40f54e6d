"""No file, record or trace leaves an audit without a word."""

import gzip
import json

import pytest

from pulse_rules import UsageError, audit

from ....builders import loop, phase
from ....rules.trace.case import cloudevent, event, trace
from .support import CHAIN, NOON, jsonl, read


def test_events_are_found_however_late_they_start(folder):
    noise = jsonl({"level": "info", "message": "x" * 200}) * 2000
    folder("logs/app.out", noise + jsonl(*trace("a c")))
    report = audit("logs", CHAIN)
    assert (report.counts, report.events.foreign) == ({"illegal-step": 1}, 2000)


def test_each_file_that_is_passed_over_is_named(cli, folder):
    folder("logs/app.jsonl", jsonl(*trace("a b c")))
    others = [folder("logs/notes.txt", "Ask about phase_id."), folder("logs/x.png", b"\x89PNG\0")]
    assert audit("logs", CHAIN).passed_over_files == tuple(others)
    assert [name for name in others if name not in cli("audit", "logs")[1]] == []


def test_records_with_no_phase_suggest_the_option():
    records = [{"level": "info", "ctx": {"node": name}} for name in "abc"]
    with pytest.raises(UsageError, match=r"`level`.*--field phase_id=ctx\.node"):
        audit(records, CHAIN)


def test_an_audit_that_holds_no_trace_to_a_manifest_names_the_nearest(cli, folder):
    folder("loops/a.pulse.json", loop(name="acme.billing"))
    folder("loops/b.pulse.json", CHAIN)
    log = folder("app.jsonl", jsonl(*trace("a b c", loop="acme.mian")))
    status, out, err = cli("audit", log, "--manifests", "loops")
    assert (status, out) == (2, "")
    assert "acme.mian" in err
    assert "`acme.main@1.0.0`" in err


def test_failures_within_one_tick_all_count():
    manifest = loop(phase("a:retrieve > b", on_failure="retry", max_retries=2), "b >")
    report = audit(trace(*[event("a!", 0)] * 4, event("a", 1), event("b", 2)), manifest)
    assert (set(report.counts), report.events.repeated) == ({"too-many-retries"}, 0)


def test_the_same_records_in_two_files_are_repeats(folder):
    log = jsonl(*trace(event("a!", 0), event("a!", 0), event("a", 1)))
    counts = audit([folder("one.jsonl", log), folder("copy.jsonl", log)]).events
    assert (counts.phase_events, counts.repeated) == (3, 3)


def test_a_cloudevent_is_known_by_its_source_and_id():
    signals = [cloudevent("ConsolidationEvent", "1", f"pulse://loops/acme.{n}") for n in "aab"]
    report = audit(signals)
    assert (report.events.signals, report.events.repeated) == (2, 1)
    assert "token-id-reused" not in report.counts


def test_only_hex_trace_ids_ignore_case():
    ids = ["AB" * 16, "ab" * 16, "Run", "run"]
    assert audit([{"phase_id": "a", "trace_id": each} for each in ids]).traces.total == 3


@pytest.mark.parametrize(
    "names",
    [
        ("app.log.10.gz", "app.log.2", "app.log"),
        ("app.log-20260409.gz", "app.log-20260410", "app.log"),
        ("app.log.2026-04-09.gz", "app.log.2026-04-10", "app.log"),
    ],
)
def test_rotations_are_one_log_with_the_oldest_first(names, folder):
    for name, phase_id in zip(names, "abc", strict=True):
        data = jsonl({"phase_id": phase_id}).encode()
        folder(f"logs/{name}", gzip.compress(data) if name.endswith(".gz") else data)
    report = audit("logs", CHAIN)
    assert (report.counts, report.traces.total, report.traces.conforming) == ({}, 1, 1)


def test_only_the_folders_directly_above_a_file_are_partitions(folder):
    path = folder("version=7/out/loop_id=acme.main/trace_id=t%2F1/0.json", jsonl({"phase_id": "a"}))
    assert read("loop_id, trace_id, version", path) == [("acme.main", "t/1", "")]


def test_the_report_says_how_the_log_was_read(cli, folder):
    log = folder("app.log", jsonl({"phase_id": "a", "ts": NOON, "level": "info"}, {"port": 80}))
    text = cli("audit", log)[1]
    said = ["read time from ts", "UTC", "fields not read: level", "1 foreign"]
    assert [each for each in said if each not in text] == []
    report = json.loads(cli("audit", log, "--format", "json")[1])
    assert (report["other_names"], report["assumes_utc"]) == ({"time": ["ts"]}, True)
