import json
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from cloudevents.core.formats.json import JSONFormat

import pulse_rules

from .support import OUTCOME, outcome, sql, unpack

PAYLOADS = {
    "TopologyContext": {"max_kappa": 1},
    "DeliberationRequest": {"question": "which?"},
    "DeliberationResult": {"verdict": "yes", "confidence": 0.9},
    "OutcomeSignal": OUTCOME,
    "ReputationUpdate": {"subject": "agent_7", "delta": 0.1},
    "ConsolidationEvent": {"convergence_status": "stable"},
    "SurpriseSignal": {
        "trace_id": "t",
        "edge_id": 3,
        "body_subtype": "os",
        "action_type": "click",
        "predicted_state_hash": "a",
        "actual_state_hash": "b",
        "surprise_magnitude": 0.5,
        "surprise_kind": "other",
    },
    "SessionFidelityViolation": {"test": "T21", "rule": "illegal-step", "message": "no"},
    "scope.v1.SpatialClaim": {"anything": 1},
}


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 1


def test_every_token_travels_as_a_cloudevent(server):
    assert PAYLOADS.keys() > pulse_rules.load_token_registry().keys()
    replies = [server.call("emit_signal", **outcome(token=k, data=v)) for k, v in PAYLOADS.items()]
    envelopes = [reply["envelope"] for reply in replies]
    events = [JSONFormat().read(None, json.dumps(each)) for each in envelopes]
    assert events[3].get_type() == "org.opensentience.pulse.outcome_signal.v1"
    assert events[-1].get_type() == "scope.spatial_claim.v1"
    assert ["warnings" in reply for reply in replies] == [False] * 8 + [True]
    assert {each["token"]: each["data"] for each in server.receive("acme.other")} == PAYLOADS
    assert server.receive("acme.other") == []
    assert pulse_rules.audit(envelopes).events.signals == len(PAYLOADS)


def test_signals_come_in_order_to_their_addressee_alone(server):
    for number in range(5):
        server.call("emit_signal", **outcome(id=f"s{number}"))
    server.call("emit_signal", **outcome(to_loop_id=None))
    assert server.receive("acme.main") == server.receive("") == []
    first = server.call("receive_signal", loop_id="acme.other", limit=2)["signals"]
    assert [each["ce_id"] for each in first] == ["s0", "s1"]
    assert [each["ce_id"] for each in server.receive("acme.other")] == ["s2", "s3", "s4"]


def test_text_and_numbers_come_back_as_they_went(server):
    text = "'); DROP TABLE signals; --\n\"\x1b[2J\0κ😀\u2028"
    data = {**OUTCOME, text: [text, 2**64 + 1, 0.1, None], "deep": nested(60)}
    server.call("emit_signal", **outcome(data=data, id=text, trace_id=text, to_loop_id=text))
    [received] = server.receive(text)
    assert (received["ce_id"], received["trace_id"], received["data"]) == (text, text, data)
    assert server.call("audit_trace")["events"]["unreadable"] == 0


def test_a_retry_with_an_id_is_the_same_signal(server):
    first = server.call("emit_signal", **outcome(id="mine"))
    again = server.call("emit_signal", **outcome(id="mine", data=dict(reversed(OUTCOME.items()))))
    assert (first["duplicate"], again["duplicate"]) == (False, True)
    assert again["envelope"] == first["envelope"]
    assert len(server.receive("acme.other")) == 1
    assert server.call("emit_signal", **outcome(id="mine"))["duplicate"]
    assert server.receive("acme.other") == []


@pytest.mark.parametrize("change", [{"to_loop_id": "b"}, {"data": OUTCOME | {"x": 1}}], ids=str)
def test_an_id_cannot_be_used_for_another_signal(server, change):
    server.call("emit_signal", **outcome(id="mine"))
    assert "different" in server.refused("emit_signal", **outcome(id="mine", **change))["error"]


@pytest.mark.parametrize(
    "change",
    [{"to_loop_id": "a.b@1.0.0"}, {"to_loop_id": "loop:a.b"}, {"source": "a.b@1.0.0"}],
    ids=str,
)
def test_an_end_that_is_not_a_plain_id_gets_a_warning(server, change):
    [warning] = server.call("emit_signal", **outcome(**change))["warnings"]
    assert f"`{next(iter(change))}`" in warning


def test_a_caller_s_time_and_subject_are_read(server):
    given = outcome(time="2026-04-10t14:00:00+02:00", subject="trace_id:t9")
    envelope = server.call("emit_signal", **given)["envelope"]
    assert (envelope["time"], envelope["traceid"]) == ("2026-04-10T12:00:00.000Z", "t9")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": {"junk": 1}}, "not a valid OutcomeSignal: `data` has no `action_id`"),
        ({"data": OUTCOME | {"status": "sucess"}}, 'did you mean "success"'),
        ({"data": OUTCOME | {"x": float("nan")}}, "not JSON"),
        ({"data": OUTCOME | {"x": nested(61)}}, "64 levels"),
        ({"data": OUTCOME | {"x": "x" * 2**22}}, "4 MiB"),
        ({"data": []}, "`data` must be an object"),
        ({"token": "Outcomesignal"}, "did you mean `OutcomeSignal`"),
        ({"token": "pulse.v1.Reserved"}, "is not a token"),
        ({"token": "acme.v1.Closed\n"}, "is not a token"),
        ({"source": ""}, "`source`"),
        ({"source": "not a uri"}, "`source`"),
        ({"time": "yesterday"}, "`time`"),
        ({"time": "0001-01-01T00:00:00+05:00"}, "1970"),
        ({"id": ""}, "`id`"),
        ({"to_loop": "acme.other"}, "`to_loop` is not a field"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_signal_is_not_stored(server, change, cause):
    assert cause in server.refused("emit_signal", **outcome(**change))["error"]


@pytest.mark.slow
def test_a_vendor_token_is_held_to_its_registry(launch, folder):
    entry = {"payload_schema": {"required": ["ticket"]}, "ttl_ms": 5}
    server = launch("--tokens", folder("t.json", {"tokens": {"acme.v1.Closed": entry}})).start()
    refusal = server.refused("emit_signal", **outcome(token="acme.v1.Closed"))
    assert "has no `ticket`" in refusal["error"]
    reply = server.call("emit_signal", **outcome(token="acme.v1.Closed", data={"ticket": 1}))
    assert "warnings" not in reply
    assert server.read("pulse://tokens")["tokens"]["acme.v1.Closed"]["ttl_ms"] == 5
    assert (
        server.call("audit_trace", as_of="2200-01-01", store_violations=True)["violations_stored"]
        == 1
    )


@pytest.mark.parametrize("stored", ["{oops", '{"half": "\\ud800"}', b"\xff"])
def test_a_damaged_signal_holds_up_no_other(server, stored):
    for name in "ab":
        server.call("emit_signal", **outcome(id=name))
    sql(server.db, "UPDATE signals SET data_json = ? WHERE ce_id = 'a'", stored)
    assert [each["ce_id"] for each in server.receive("acme.other")] == ["a", "b"]


@pytest.mark.slow
def test_four_servers_deliver_each_of_2000_signals_once(launch):
    def work(number):
        server, received = servers[number].start(), []
        for count in range(500):
            server.call("emit_signal", **outcome(id=f"{number}-{count}"))
            if count % 3 == 0:
                received += server.call("receive_signal", loop_id="acme.other", limit=4)["signals"]
        return received

    # They also race to make the file.
    servers = [launch() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        shares = list(pool.map(work, range(4)))
    while rest := servers[0].receive("acme.other"):
        shares.append(rest)
    ids = sorted(each["ce_id"] for share in shares for each in share)
    assert ids == sorted(f"{number}-{count}" for number in range(4) for count in range(500))
    assert all(shares)


@pytest.mark.slow
def test_an_acknowledged_signal_outlives_sigkill(launch):
    server = launch().start()
    for number in range(400):
        server.begin("emit_signal", **outcome(id=f"s{number}"))
    acknowledged = {unpack(server.next())[1]["envelope"]["id"] for _ in range(150)}
    server.process.send_signal(signal.SIGKILL)
    server.process.wait()

    heir = launch().start()
    ids = [each["ce_id"] for _ in range(2) for each in heir.receive("acme.other")]
    assert len(ids) == len(set(ids))
    assert acknowledged <= set(ids)
    assert sql(heir.db, "PRAGMA integrity_check") == [("ok",)]


def test_another_writer_s_lock_holds_up_writes_alone_and_keeps_their_order(server):
    with closing(sqlite3.connect(server.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = [server.begin("emit_signal", **outcome(id=f"s{n}")) for n in range(5)]
        assert server.call("list_loops")["count"] == 0
        other.execute("COMMIT")
    assert {server.next()["id"] for _ in waiting} == set(waiting)
    assert [each["ce_id"] for each in server.receive("acme.other")] == [f"s{n}" for n in range(5)]
