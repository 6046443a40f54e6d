"""A bad record is reported at its line with its cause, and the rest is still audited."""

import gzip
import json
from datetime import date, datetime

import duckdb
import pytest

import pulse_rules
from pulse_rules import UsageError

from ....builders import loop, phase
from ....rules.trace.case import cloudevent, event, trace
from ....rules.trace.containers import WRITERS, lines, otlp, parquet, span, zstd

pytestmark = pytest.mark.sampled(one_in=6)

GOOD = '{"phase_id": "a"}'
MIB = 2**20


def problems(report):
    inputs = (finding for finding in report.findings if finding.test == "input")
    return [(f.rule, f.location.line, f.location.column, f.message) for f in inputs]


def with_field(text):
    return f'{{"phase_id": "a", {text}}}'


def as_cloudevent(**fields):
    return json.dumps(cloudevent("OutcomeSignal", "k") | fields)


BAD_LINES = [
    ("not json", "syntax-error", "expecting value"),
    ('{"phase_id": "a"', "syntax-error", "cut short"),
    ('{"phase_id": "a}', "syntax-error", "unterminated string"),
    ('{"phase_id": "a"} {"phase_id": "b"}', "syntax-error", "extra data"),
    ("{'phase_id': 'a'}", "syntax-error", "double quotes"),
    ('{"phase_id": "\\ud800"}', "syntax-error", "escape"),
    ('{"phase_id": "caf\udce9"}', "syntax-error", "0xe9 is not UTF-8"),
    ("\0\0\0", "syntax-error", "not JSON"),
    ("7", "invalid-event", "JSON object"),
    ("null", "invalid-event", "JSON object"),
    ("[7]", "invalid-event", "JSON object"),
    ('{"phase_id": ["a"]}', "invalid-event", 'not ["a"]'),
    (with_field('"phase_id": "b"'), "duplicate-key", "`phase_id` appears twice"),
    (with_field('"emitted": [{"token": "A", "id": "1", "id": "2"}]'), "duplicate-key", "`id`"),
    (with_field('"trace_id": true'), "invalid-event", "`trace_id` must be text or a whole number"),
    (with_field('"event_id": 1.10'), "invalid-event", "`event_id`"),
    (with_field('"loop_id": {}'), "invalid-event", "`loop_id`"),
    (with_field('"version": 1.5'), "invalid-event", "`version`"),
    (with_field('"workspace_id": [1]'), "invalid-event", "`workspace_id`"),
    (with_field('"signature": false'), "invalid-event", "`signature`"),
    (with_field('"output_hash": 1e-3'), "invalid-event", "`output_hash`"),
    (with_field('"status": "fine"'), "invalid-event", 'rolled_back or running, not "fine"'),
    (with_field('"seq": "5"'), "invalid-event", "`seq` must be a whole number"),
    (with_field('"seq": 1.5'), "invalid-event", "`seq`"),
    (with_field('"seq": true'), "invalid-event", "`seq`"),
    (with_field(f'"seq": {2**63}'), "invalid-event", "`seq`"),
    (with_field('"duration_ms": "5"'), "invalid-event", "`duration_ms`"),
    (with_field('"duration_ms": -1'), "invalid-event", "`duration_ms`"),
    (with_field('"duration_ms": true'), "invalid-event", "`duration_ms`"),
    (with_field('"time": "yesterday"'), "invalid-event", "RFC 3339"),
    (with_field('"time": "2026-04-10"'), "invalid-event", "`time`"),
    (with_field('"time": "2026-02-30T12:00:00Z"'), "invalid-event", "`time`"),
    (with_field('"time": "2026-04-10T12:00:00+25:00"'), "invalid-event", "`time`"),
    (with_field('"time": "0001-01-01T00:00:00Z"'), "invalid-event", "`time`"),
    (with_field('"time": "20260410"'), "invalid-event", "`time`"),
    (
        json.dumps(otlp([span(event("a", 0, trace_id="t")) | {"endTimeUnixNano": "5"}])),
        "invalid-event",
        "not before the start",
    ),
    (json.dumps([event("a", emits="A " * 2049)]), "limit-exceeded", "2,048 tokens"),
    (with_field('"time": -1'), "invalid-event", "`time`"),
    (with_field('"time": -9000000000000000000.5'), "invalid-event", "`time`"),
    (with_field('"time": 1e300'), "invalid-event", "`time`"),
    (with_field('"time": true'), "invalid-event", "`time`"),
    (with_field('"calls": "memory.store_node"'), "invalid-event", "`calls` must be a list of text"),
    (with_field('"calls": ["a", 1]'), "invalid-event", 'not ["a",1]'),
    (with_field('"calls": [null]'), "invalid-event", "`calls`"),
    (with_field('"emitted": "OutcomeSignal"'), "invalid-event", "`emitted` must be a list"),
    (with_field('"consumed": {"token": "A"}'), "invalid-event", "`consumed` must be a list"),
    (with_field('"consumed": [7]'), "invalid-event", "a token in `consumed`"),
    (with_field('"emitted": ["A", null]'), "invalid-event", "not null"),
    (with_field('"emitted": [""]'), "invalid-event", "a token in `emitted`"),
    (with_field('"emitted": [{"id": "k"}]'), "invalid-event", "a token in `emitted`"),
    (with_field('"emitted": [{"token": 5, "id": "k"}]'), "invalid-event", "a token in `emitted`"),
    (with_field('"emitted": [{"token": "A", "id": 1.5}]'), "invalid-event", "`id` must be text"),
    (with_field(f'"more": {"[" * 64}{"]" * 64}'), "limit-exceeded", "64 levels"),
    (
        with_field(f'"emitted": [{{"token": "A", "data": {"[" * 62}{"]" * 62}}}]'),
        "limit-exceeded",
        "64",
    ),
    ("[" * 100_000 + "]" * 100_000, "limit-exceeded", "64 levels"),
    (as_cloudevent(id=None), "invalid-event", "no `id`"),
    (as_cloudevent(type=None), "invalid-event", "no `type`"),
    (as_cloudevent(source=[]), "invalid-event", "`source`"),
    (as_cloudevent(time="noon"), "invalid-event", "`time`"),
    (as_cloudevent(data_base64="???"), "invalid-event", "JSON in base64"),
    (as_cloudevent(data_base64="bm90IGpzb24="), "invalid-event", "JSON in base64"),
    ('{"resourceSpans": 5}', "invalid-event", "`resourceSpans` must be a list"),
    (json.dumps(otlp([7])), "invalid-event", "not OTLP/JSON"),
    (json.dumps(otlp([span(event("a", 0, trace_id="t", seq="x"))])), "invalid-event", "`seq`"),
    (
        json.dumps(otlp([span(event("a", 0, trace_id="t")) | {"startTimeUnixNano": "soon"}])),
        "invalid-event",
        "epoch nanoseconds",
    ),
]


@pytest.fixture(scope="module")
def mixed_report(tmp_path_factory):
    """Line 3n + 3 is bad, and follows a good one and a blank one."""
    path = tmp_path_factory.mktemp("bad") / "log.jsonl"
    text = "".join(f"{GOOD}\r\n\n{line}\n" for line, _, _ in BAD_LINES)
    path.write_bytes(text.encode(errors="surrogateescape"))
    return pulse_rules.audit(path, max_findings=0)


@pytest.mark.parametrize("index", range(len(BAD_LINES)), ids=lambda i: ascii(BAD_LINES[i][0][:60]))
def test_a_bad_line_is_reported_at_its_line(index, mixed_report):
    _, rule, words = BAD_LINES[index]
    [(found, _, _, message)] = [each for each in problems(mixed_report) if each[1] == 3 * index + 3]
    assert found == rule
    assert words in message


def test_the_good_lines_are_still_audited(mixed_report):
    assert mixed_report.events.phase_events == mixed_report.events.unreadable == len(BAD_LINES)
    assert sum(mixed_report.counts.values()) == len(BAD_LINES)
    assert not mixed_report.ok


def test_what_only_looks_wrong_is_read(folder):
    texts = [
        with_field('"trace_id": "true", "event_id": "1.10", "signature": "{}", "seq": 3.0'),
        with_field('"trace_id": 1, "time": "2026-04-10 12:00:00.123456789123+0000"'),
        with_field('"trace_id": 2, "time": "2016-12-31t23:59:60z"'),
        with_field(f'"trace_id": 3, "calls": null, "more": {"[" * 63}{"]" * 63}'),
        with_field(f'"trace_id": 4, "more": ["{"[" * 99}\\"", {"[]," * 99} []]'),
    ]
    report = pulse_rules.audit(folder("log.jsonl", "\n".join(texts)))
    assert (problems(report), report.events.phase_events) == ([], 5)
    assert report.now == "2026-04-10T12:00:00.123456789Z"
    assert report.unread_fields == {"more": 2}


def test_a_column_counts_code_points(folder):
    name = folder("log.jsonl", '{"trace_id": "κ😀", "phase_id": "a", "seq": "x"}\n{"κ😀": ?}')
    assert [each[1:3] for each in problems(pulse_rules.audit(name))] == [(1, 44), (2, 8)]


@pytest.mark.slow
def test_counts_are_exact_when_few_are_shown(folder):
    name = folder("log.jsonl", f"{GOOD}\n?\n" * 300_000)
    report = pulse_rules.audit(name, max_findings=2)
    assert report.counts == {"syntax-error": 300_000}
    assert [each[1] for each in problems(report)] == [2, 4]


@pytest.mark.parametrize("compress", [bytes, gzip.compress, zstd.compress])
def test_a_line_far_into_a_file_has_its_exact_number(compress, folder):
    padded = with_field(f'"pad": "{"x" * 1000}"') + "\n\n"
    name = folder("log.jsonl", compress((padded * 9000 + "?\n" + GOOD).encode()))
    report = pulse_rules.audit(name)
    assert [each[:2] for each in problems(report)] == [("syntax-error", 18_001)]
    assert report.events.phase_events == 9001


@pytest.mark.parametrize(("first", "last"), [("", ""), ("[", "]")])
def test_a_record_may_have_16_mib_and_no_more(first, last, folder):
    def padded(size):
        return with_field(f'"pad": "{"x" * (size - len(with_field("")) - 9)}"')

    texts = [GOOD, padded(16 * MIB), padded(16 * MIB + 1), GOOD, "7"]
    report = pulse_rules.audit(
        folder("log.json", first + (",\n" if first else "\n").join(texts) + last)
    )
    assert [each[:2] for each in problems(report)] == [("limit-exceeded", 3), ("invalid-event", 5)]
    assert report.events.phase_events == 3


@pytest.mark.parametrize("start", [f"{GOOD}\n", f'[{GOOD},\n{{"a": "'])
def test_an_endless_line_is_given_up_on(start, folder):
    name = folder(
        "log.zst", zstd.compress(start.encode()) + zstd.compress(b"x" * 16 * MIB) * 10_000
    )
    report = pulse_rules.audit(name)
    assert set(report.counts) == {"limit-exceeded", "unreadable-file"}
    assert report.events.phase_events == 1


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_a_cut_archive_keeps_what_came_before(compress, folder):
    data = compress(lines(event("a", trace_id=str(number**5)) for number in range(20_000)))
    report = pulse_rules.audit(folder("log", data[: len(data) // 2]))
    [(rule, line, _, message)] = problems(report)
    assert (rule, "ends too early" in message) == ("unreadable-file", True)
    assert line - 1 == report.events.phase_events > 5000


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "damage", [('"b"', '"b'), ('"b"', '["b"'), ('"b"', "?"), ('"b"', '"b" "c"')]
)
def test_a_broken_member_of_an_array_costs_only_itself(indent, damage, folder):
    text = json.dumps([event("a"), event("b"), event("c"), event("d")], indent=indent)
    report = pulse_rules.audit(folder("log.json", text.replace(*damage)))
    [(rule, line, _, _)] = problems(report)
    assert rule == "syntax-error"
    assert line in ([1] if indent is None else [6, 7])
    assert report.events.phase_events == 3


@pytest.mark.parametrize("body", [GOOD, json.dumps([event("a")], indent=2)])
def test_a_comment_or_a_fence_is_named_and_costs_only_its_line(body, folder):
    report = pulse_rules.audit(folder("log.json", f"// saved on Friday\n```json\n{body}\n```\n"))
    assert ["Markdown fence" in each[3] for each in problems(report)] == [True] * 3
    assert report.events.phase_events == 1


@pytest.mark.parametrize("cut", [1, 9])
def test_an_array_that_is_cut_short_says_so(cut, folder):
    report = pulse_rules.audit(folder("log.json", json.dumps([event("a"), event("b")])[:-cut]))
    assert "ends before its array does" in " ".join(each[3] for each in problems(report))
    assert report.events.phase_events == (2 if cut == 1 else 1)


def test_a_first_line_that_is_cut_or_foreign_is_just_a_bad_line(folder):
    for first in ('{"trace_id": "t", "emitted": [', 'se_id": "a"}', "[INFO] started", '{"a":'):
        report = pulse_rules.audit(folder("log.jsonl", f"{first}\n" + f"{GOOD}\n" * 5))
        assert ([each[1] for each in problems(report)], report.events.phase_events) == ([1], 5)


@pytest.mark.parametrize(
    ("form", "place"),
    [
        ("json lines", ("/phase_id", 2)),
        ("windows", ("/phase_id", 3)),
        ("utf-16", ("/phase_id", 2)),
        ("array", ("/1/phase_id", 1)),
        ("indented array", ("/1", 7)),
        ("indented objects", ("", 6)),
        ("arrays on lines", ("/0/phase_id", 2)),
        ("parquet", ("/1", 2)),
        ("otlp lines", ("/resourceSpans/0/scopeSpans/0/spans/0", 2)),
    ],
)
def test_a_finding_is_at_its_events_line(form, place, tmp_path):
    (path := tmp_path / "log").write_bytes(WRITERS[form](trace("a z b", at=0), path))
    [finding] = pulse_rules.audit(path, loop()).findings
    assert (finding.location.pointer, finding.location.line) == place


def test_an_array_longer_than_a_block_keeps_its_lines(folder):
    events = [each for name in range(20_000) for each in trace("a b", name=name)] + trace("z")
    text = json.dumps(events, indent=1)
    [finding] = pulse_rules.audit(folder("log.json", text), loop()).findings
    assert (finding.location.pointer, finding.location.line) == ("/40000", text.count("\n") - 3)


def test_a_python_value_that_is_not_json_is_reported_by_its_index():
    values = [event("a"), event("a", seq={1}), event("a", time=date(2026, 4, 10)), 7]
    report = pulse_rules.audit([*values, event("a", duration_ms=float("inf"))])
    assert sorted((f.rule, f.location.pointer) for f in report.findings) == [
        ("invalid-event", "/2"),
        ("invalid-event", "/3"),
        ("invalid-event", "/4"),
        ("syntax-error", "/1"),
    ]


def test_a_parquet_row_is_held_to_the_same_types(tmp_path):
    events = [event("a", 0, seq=1.0), event("a", 1, seq=1.5), event("a", 2)]
    parquet(events, path := tmp_path / "a[1]'s.parquet")
    report = pulse_rules.audit(path)
    assert ([each[:2] for each in problems(report)], report.events.phase_events) == (
        [("invalid-event", 2)],
        2,
    )


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (None, "No such file"),
        (json.dumps(loop()), "this is a manifest"),
        (b"PK\x03\x04\0\0", "a zip archive"),
        (b"PAR1 and then nothing", "cannot read this file"),
        (b"SQLite format 3\0" + b"?" * 200, "not a database"),
        (b"\x1f\x8b junk", "compressed data is damaged"),
    ],
)
def test_an_unreadable_file_does_not_stop_the_others(contents, words, folder):
    if contents is not None:
        folder("bad", contents)
    report = pulse_rules.audit(["bad", folder("good.jsonl", GOOD)])
    [finding] = report.findings
    assert (finding.rule, finding.location.path) == ("unreadable-file", "bad")
    assert words in finding.message
    assert report.events.phase_events == 1


def test_a_parquet_file_may_be_damaged_past_its_footer(folder, tmp_path):
    data = parquet(trace("a b", at=0), tmp_path / "bad")
    report = pulse_rules.audit(
        [folder("bad", data[:4] + bytes(60) + data[64:]), folder("good", GOOD)]
    )
    assert (report.counts, report.events.phase_events) == ({"unreadable-file": 1}, 1)


def test_a_parquet_column_may_have_any_name_or_be_a_folder(tmp_path):
    rows = "('a', 50, 1.5, 'acme.main'), ('b', 0, 0.9, 'acme.main')"
    duckdb.execute(
        f"COPY (FROM (VALUES {rows}) AS t(phase_id, file_row_number, duration_ms, loop_id)) TO ? "
        "(FORMAT parquet, PARTITION_BY loop_id)",
        [str(tmp_path / "table")],
    )
    timed = loop(phase("a:retrieve > b", latency=1), phase("b > a", latency=1))
    report = pulse_rules.audit(tmp_path / "table", [timed, loop(name="acme.other")])
    assert [f.witness["duration_ms"] for f in report.findings] == [1.5]
    assert report.subjects[0].tests["T21"] == "pass"


def test_a_token_has_no_key_that_goes_unmentioned(folder):
    data = '{"convergence_status": "stable", "convergence_status": "partial"}'
    line = with_field(
        f'"emitted": [{{"token": "ConsolidationEvent", "token_id": 1, "data": {data}}}]'
    )
    report = pulse_rules.audit(folder("log", f'{line}\n{{"phase_id": "b"}}'), loop())
    assert report.unread_fields == {"emitted[].token_id": 1}
    assert [f.witness["problem"] for f in report.findings] == ["a key appears twice"]


def test_a_lone_event_may_list_any_number_of_tokens():
    report = pulse_rules.audit([event("a", emits="TopologyContext " * 3000), event("b")])
    assert report.counts == {"token-lost": 3000}


def test_a_folder_is_searched_for_traces(folder):
    for name in (
        "a.jsonl",
        "b.ndjson.1",
        "old/c.log-20260410.gz",
        "d.json",
        ".hidden/e.jsonl",
        "f.txt",
    ):
        folder(f"logs/{name}", gzip.compress(GOOD.encode()) if name.endswith("gz") else GOOD)
    folder("logs/loop.json", loop())
    folder("logs/server.log", "started\n")
    report = pulse_rules.audit(["logs", "logs/*.jsonl"])
    assert (report.events.phase_events, report.traces.total, report.passed_over) == (5, 5, 2)
    assert report.passed_over_files == ("logs/loop.json", "logs/server.log")


@pytest.mark.parametrize(
    "contents", ["", "\n\n", "[]", json.dumps(cloudevent("x", "k", type="com.other"))]
)
def test_nothing_to_audit_is_not_a_pass(contents, folder):
    with pytest.raises(UsageError, match="nothing to audit"):
        pulse_rules.audit(folder("log", contents), loop())


@pytest.mark.parametrize(
    "option",
    [
        *(
            {"as_of": each}
            for each in ("soon", "2030", "2026-04-10T12:00:00", datetime(2026, 4, 10), -1)
        ),
        *({"run_timeout": each} for each in ("", "1 fortnight", -1, "1h'; --")),
        *({"memory_limit": each} for each in ("lots", "512", 0, "1GB'; --")),
        {"max_findings": -1},
    ],
    ids=str,
)
def test_an_option_that_cannot_be_read_is_refused(option):
    with pytest.raises(UsageError):
        pulse_rules.audit([event("a", 0)], **option)
