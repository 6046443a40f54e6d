"""CloudEvents in each spelling, os-pulse's database, and the violations that an audit writes."""

import base64
import json
import shutil
from contextlib import closing

import jsonschema
import pytest
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

import pulse_rules

from ...builders import SHARED, loop, needs_shared, send
from ...rules.trace.case import START, cloudevent, event, trace
from ...rules.trace.containers import lines, otlp, pulse_database, span
from ...rules.trace.generator import FAULTS, MANIFESTS, generate

pytestmark = pytest.mark.sampled(one_in=5)

OUTCOME = {"action_id": "a", "status": "success", "causal_parent_ids": []}
BROKEN = {**OUTCOME, "status": "fine"}
LATER = START + 10**6
SPELLINGS = {
    "specification": {
        "type": "org.opensentience.pulse.OutcomeSignal",
        "source": "loop:acme.main/phase:b",
        "subject": "trace_id:t",
    },
    "os-pulse": {
        "type": "org.opensentience.pulse.outcome_signal.v1",
        "source": "pulse://loops/acme.main",
        "traceid": "t",
        "correlationid": "c",
    },
    "extension": {"type": "org.pulse.outcome_signal", "source": "acme.main/b", "trace_id": "t"},
    "in data": {
        "type": "org.pulse.outcome_signal",
        "source": "acme.main",
        "data": BROKEN | {"trace_id": "t"},
    },
    "base64": {
        "traceid": "t",
        "data": None,
        "data_base64": base64.b64encode(json.dumps(BROKEN).encode()).decode(),
    },
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_is_read_bare_in_a_batch_and_as_a_token(spelling, folder):
    signal = cloudevent("OutcomeSignal", "k", data=BROKEN) | SPELLINGS[spelling]
    inputs = [
        folder("lines", lines([signal])),
        folder("batch", [signal]),
        trace("a", event("b", emits=[signal]), at=0),
    ]
    for each in inputs:
        report = pulse_rules.audit(each, loop())
        [finding] = report.findings
        assert (finding.rule, finding.subject) == ("invalid-payload", "acme.main")
        assert (finding.witness["trace_id"], finding.witness["token"]) == ("t", "OutcomeSignal")


@pytest.mark.parametrize(
    ("kind", "source", "token"),
    [
        ("scope.spatial_claim.v1", "pulse://loops/acme.main", "scope.v1.SpatialClaim"),
        ("org.opensentience.pulse.scope.v1.SpatialClaim", "acme.main", "scope.v1.SpatialClaim"),
        ("acme.http_call.v2", "acme.main", "acme.v2.HTTPCall"),
        ("org.pulse.interaction_trace", "acme.main", "InteractionTrace"),
        ("order.created.v1", "https://shop.example", None),
        ("com.github.push", "pulse://loops/acme.main", None),
    ],
)
def test_a_type_names_a_token_or_is_foreign(kind, source, token):
    signal = cloudevent("", "k", source, type=kind)
    report = pulse_rules.audit(
        [signal, *trace("a b")], loop(), tokens={"tokens": {"acme.v2.HTTPCall": {}}}
    )
    assert [item.about for item in report.subjects[0].pending] == [token] * bool(token)
    assert (report.events.signals, report.events.foreign) == ((1, 0) if token else (0, 1))


def test_spans_take_fields_from_their_resource_and_others_are_passed_over(folder):
    spans = [span(each) for each in trace(event("a", calls="x.y"), "b", at=0)]
    spans[1]["attributes"].append({"key": "pulse.emitted", "value": {"stringValue": "A, B"}})
    spans[1]["endTimeUnixNano"] = str(int(spans[1]["startTimeUnixNano"]) + 2_500_000)
    manifest = loop()
    manifest["phases"][1] |= {"effects": {}, "refinements": {"latency_ms_max": 2}}
    export = otlp([*spans, {"name": "GET /"}], loop_id="acme.main")
    report = pulse_rules.audit(folder("spans.json", export), [manifest, loop(name="acme.other")])
    assert report.counts == {
        "latency-exceeded": 1,
        "undeclared-emission": 2,
        "unregistered-trace-token": 2,
    }
    assert (report.events.phase_events, report.events.foreign) == (2, 1)


def test_spans_as_older_and_looser_exporters_write_them(folder):
    first = span(event("z", 0, trace_id="AAECAwQFBgcICQoLDA0ODw=="))
    export = json.dumps(otlp([first])).replace("scopeSpans", "instrumentationLibrarySpans")
    [finding] = pulse_rules.audit(folder("spans.json", export), loop()).findings
    assert finding.witness["trace_id"] == bytes(range(16)).hex()
    assert finding.location.pointer == "/resourceSpans/0/instrumentationLibrarySpans/0/spans/0"


def row(token_id, token="OutcomeSignal", to="acme.other", delivered=None, **fields):
    return {
        "ce_id": token_id,
        "ce_source": "pulse://loops/acme.main",
        "ce_time": "2026-04-10T12:00:00.900Z",
        "token_kind": token,
        "data_json": json.dumps(OUTCOME | {"convergence_status": "stable"}),
        "received_at": START,
        "delivered_to": to,
        "delivered_at": None if delivered is None else START + delivered,
        **fields,
    }


ROWS = [
    row("delivered", delivered=0),
    row("addressed"),
    row("unaddressed", to=None),
    row("affine", "ConsolidationEvent"),
    row("late", delivered=3602),
    row("from a loop with no manifest", ce_source="loop:acme.unknown/phase:x"),
    row("timed by its receipt", ce_time=""),
]
SENDER = loop(connections=[send("b", "OutcomeSignal")])


def faults(report):
    errors = (finding for finding in report.findings if finding.severity == "error")
    return [(f.location.line, f.witness.get("fault", f.rule)) for f in errors]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("state", ["closed", "live", "copied while live", "copied with its index"])
def test_a_database_is_read_whole_and_left_as_it_was(state, tmp_path, engine):
    (home := tmp_path / "home").mkdir()
    with closing(pulse_database(home / "pulse.db", [SENDER], ROWS)) as server:
        if state == "closed":
            server.close()
        elif state != "live":
            home = shutil.copytree(home, tmp_path / "what? #1")
            if state == "copied while live":
                (home / "pulse.db-shm").unlink()
        before = contents(home)
        report = pulse_rules.audit(home / "pulse.db", as_of=LATER, engine=engine)
        after = contents(home)
    assert faults(report) == [(2, "lost"), (3, "lost"), (5, "late"), (6, "lost"), (7, "lost")]
    assert ("pulse.db-wal" in before) == (state != "closed")
    if state == "live":
        # The index is shared memory, in which a reader in the server's own process leaves its mark.
        del before["pulse.db-shm"], after["pulse.db-shm"]
    assert after == before


def test_a_stored_token_within_its_ttl_is_pending(tmp_path):
    pulse_database(tmp_path / "pulse.db", [SENDER], ROWS[:4]).close()
    report = pulse_rules.audit(tmp_path / "pulse.db")
    assert (report.ok, report.subjects[0].tests["T22"], report.subjects[0].pending[0].count) == (
        True,
        "pending",
        2,
    )


def test_a_delivery_and_the_phase_event_that_shows_it_are_one_use(tmp_path):
    rows = [row("k", delivered=1), row("j", delivered=1), row("free", to=None)]
    pulse_database(tmp_path / "pulse.db", [SENDER], rows).close()
    takers = [
        *trace(event("a", takes="OutcomeSignal#k"), "b", loop="acme.other", at=2),
        *trace(
            event("a", takes="OutcomeSignal#j OutcomeSignal#free"), "b", loop="acme.third", at=2
        ),
    ]
    loops = [SENDER, loop(name="acme.other"), loop(name="acme.third")]
    report = pulse_rules.audit([tmp_path / "pulse.db", takers], loops, as_of=LATER)
    assert [(f.rule, f.witness["token_id"]) for f in report.findings] == [("token-unmatched", "j")]
    assert len(report.subjects) == 3


@pytest.mark.parametrize(
    ("others", "late"),
    [
        ([], 1),
        (trace(event("a", takes="OutcomeSignal#k"), "b", loop="acme.other", at=2), 0),
        (trace("a", event("b", emits="OutcomeSignal#k"), loop="acme.main", at=-1), 1),
    ],
)
def test_a_late_delivery_counts_once_unless_an_event_shows_the_use(others, late, tmp_path):
    pulse_database(tmp_path / "pulse.db", [SENDER], [row("k", delivered=10**5 * 2)]).close()
    loops = [SENDER, loop(name="acme.other")]
    report = pulse_rules.audit([tmp_path / "pulse.db", others], loops, as_of=LATER)
    assert [each.rule for each in report.findings] == ["token-late"] * late


def test_a_row_speaks_for_its_own_token_alone(tmp_path):
    rows = [row("k", to="acme.third"), row("j", delivered=1)]
    pulse_database(tmp_path / "pulse.db", [SENDER], rows).close()
    events = [
        *trace("a", event("b", emits="OutcomeSignal#k"), loop="acme.main", at=-1),
        *trace(event("a", takes="OutcomeSignal#k"), "b", loop="acme.third", at=2),
    ]
    loops = [SENDER, loop(name="acme.third")]
    assert pulse_rules.audit([tmp_path / "pulse.db", events], loops, as_of=LATER).counts == {}


def test_two_copies_of_a_database_show_a_delivery_in_either_order(tmp_path):
    pulse_database(tmp_path / "old.db", [SENDER], [row("k")]).close()
    pulse_database(tmp_path / "new.db", [SENDER], [row("k", delivered=9)]).close()
    for names in (("old.db", "new.db"), ("new.db", "old.db")):
        assert pulse_rules.audit([tmp_path / name for name in names], as_of=LATER).counts == {}


def test_a_bad_row_is_reported_by_its_rowid(tmp_path):
    rows = [
        row("a", data_json="{"),
        row("b", ce_time="noon"),
        row("c", delivered_at="soon"),
        row(b"\xff"),
    ]
    pulse_database(tmp_path / "pulse.db", [SENDER], [*rows, row("fine", delivered=0)]).close()
    report = pulse_rules.audit(tmp_path / "pulse.db")
    assert [(f.test, f.location.pointer) for f in report.findings] == [
        ("input", f"/signals/{n}") for n in (1, 2, 3, 4)
    ]
    assert report.events.signals == 1


@needs_shared
def test_the_recorded_database_has_five_lost_tokens(tmp_path, cli):
    copy = shutil.copy(SHARED / "cases" / "os-pulse.db", tmp_path)
    status, output, _ = cli("audit", copy, "--as-of", "2030-01-01T00:00:00Z", "--format", "json")
    errors = [each for each in json.loads(output)["findings"] if each["severity"] == "error"]
    assert (status, [each["witness"]["fault"] for each in errors]) == (1, ["lost"] * 5)


def violations(events, manifests=MANIFESTS, **options):
    written = []
    pulse_rules.audit(events, manifests, as_of=LATER, emit_violations=written.append, **options)
    return written


@pytest.mark.slow
def test_every_violation_is_a_cloudevent_with_a_valid_payload(tmp_path):
    events, expected = generate(1, [*FAULTS] * 2, sound=3)
    strange = trace(event("x y", emits="TopologyContext"), name="a\nb", loop=None)
    path = tmp_path / "violations.jsonl"
    pulse_rules.audit(
        events + strange, MANIFESTS, as_of=LATER, emit_violations=path, max_findings=1
    )
    schema = pulse_rules.load_token_registry()["SessionFidelityViolation"].payload_schema
    parsed = [JSONFormat().read(CloudEvent, line) for line in path.read_bytes().splitlines()]
    for each in parsed:
        jsonschema.validate(each.get_data(), schema)
        assert each.get_type() == "org.opensentience.pulse.session_fidelity_violation.v1"
    assert len({each.get_id() for each in parsed}) == len(parsed) == len(expected) + 1
    assert [each.name for each in tmp_path.iterdir()] == [path.name]

    again = pulse_rules.audit(path, MANIFESTS)
    assert (again.ok, again.events.signals, again.subjects[0].tests["T01"]) == (
        True,
        len(parsed),
        "pass",
    )


@pytest.mark.slow
def test_a_violation_keeps_its_id_as_the_log_grows_and_moves():
    events, _ = generate(2, FAULTS, sound=3)
    first = violations(events)
    later = violations(
        [*trace("nowhere", name="new", loop="acme.worker"), *events[::-1]], engine="duckdb"
    )
    assert len(later) == len(first) + 1
    assert all(each in later for each in first)


def test_like_violations_have_different_ids():
    events = [
        event("a", 0, emits="TopologyContext TopologyContext", duration_ms=ms) for ms in (1, 2)
    ]
    assert len({each["id"] for each in violations(events, ())}) == 4


def test_a_lost_violation_breeds_no_other(tmp_path):
    data = json.dumps({"test": "T22", "rule": "token-lost", "message": ""})
    pulse_database(
        tmp_path / "pulse.db", [SENDER], [row("v", "SessionFidelityViolation", data_json=data)]
    ).close()
    assert pulse_rules.audit(tmp_path / "pulse.db", as_of=LATER).counts == {"token-lost": 1}
    assert violations(tmp_path / "pulse.db", ()) == []
