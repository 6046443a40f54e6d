"""What os-pulse answered and stored, as recorded from it."""

import json
import shutil

import pytest

from ..builders import SHARED, needs_shared
from .support import contents, sql, statuses, unpack

pytestmark = [pytest.mark.slow, needs_shared]

CASES = SHARED / "cases"
# These depend on the clock, the server's name, chance, or the two loops that now register.
MAY_DIFFER = {
    *("id", "ce_id", "time", "ce_time", "timestamp", "registered_at", "received_at"),
    *("package", "title", "rationale"),
}


def recorded():
    lines = list(map(json.loads, (CASES / "mcp-exchange.jsonl").read_text("utf-8").splitlines()))
    second = [n for n, line in enumerate(lines) if line["label"] == "initialize"][1]
    return lines[:second], lines[second + 2 :]


def fields(value, path=""):
    """The path of every field, at any depth."""
    if isinstance(value, list):
        return {field for member in value for field in fields(member, f"{path}[]")}
    members = value.items() if isinstance(value, dict) else ()
    return {path} | {field for key, each in members for field in fields(each, f"{path}.{key}")}


def body(answer):
    [part] = answer["result"].get("content") or answer["result"]["contents"]
    return json.loads(part["text"])


def lasting(value):
    if isinstance(value, list):
        return list(map(lasting, value))
    if isinstance(value, dict):
        return {key: lasting(each) for key, each in value.items() if key not in MAY_DIFFER}
    return value


def test_a_replay_gives_every_field(launch):
    server, replayed = launch(), 0
    for line in recorded()[0]:
        server.write(request := line["request"])
        if line["reply"] is None:
            continue
        theirs, ours = line["reply"], server.next()
        assert "result" in ours
        assert not ours["result"].get("isError"), line["label"]
        if request["method"] == "tools/list":
            assert_same_arguments(theirs["result"]["tools"], ours["result"]["tools"])
        elif request["method"] not in ("tools/call", "resources/read"):
            assert fields(ours) >= fields(theirs)
        elif theirs["result"].get("isError"):
            assert line["label"].startswith("register body-")
            assert body(ours)["status"] == "registered"
        else:
            assert_same_reply(line["label"], body(theirs), body(ours))
        replayed += 1
    assert replayed == 42


def assert_same_arguments(theirs, ours):
    schemas = {tool["name"]: tool["inputSchema"] for tool in ours}
    for tool in theirs:
        old, new = tool["inputSchema"], schemas[tool["name"]]
        assert new["required"] == old.get("required", [])
        for name, argument in old["properties"].items():
            for keyword in {"type", "default", "minimum", "maximum"} & argument.keys():
                assert new["properties"][name][keyword] == argument[keyword]


def assert_same_reply(label, theirs, ours):
    assert fields(ours) >= fields(theirs), label
    if label in ("emit_signal", "receive_signal", "resolve_phase"):
        assert lasting({key: ours[key] for key in theirs}) == lasting(theirs)
    if label == "trace_connection":
        assert ours["reachable_loops"] == theirs["reachable_loops"]
    old, new = (reply.get("conformance", reply) for reply in (theirs, ours))
    if "results" in old and "body-" not in label:
        assert statuses(new).items() >= statuses(old).items()
        assert new["overall"] == old["overall"]


def test_its_errors_keep_their_fields_and_nothing_crashes(launch):
    server, compared = launch().start(), 0
    for line in recorded()[1]:
        server.write(line["request"])
        ours, theirs = server.next(), line["reply"].get("result", {})
        assert "fault in pulse-rules" not in json.dumps(ours)
        if theirs.get("isError") and theirs["content"][0]["text"].startswith("{"):
            is_error, reply = unpack(ours)
            if "@" not in json.dumps(line["request"]):
                assert is_error
                assert fields(reply) >= fields(body(line["reply"]))
                assert reply["error"] == body(line["reply"])["error"]
                compared += 1
    assert compared == 5


@pytest.fixture
def its_file(tmp_path):
    return shutil.copyfile(CASES / "os-pulse.db", tmp_path / "theirs.db")


def layout(db):
    objects = sql(db, "SELECT type, name FROM sqlite_master WHERE name NOT GLOB 'pulse_rules_*'")
    return {name: sql(db, f"PRAGMA {kind}_info({name})") for kind, name in objects}


def test_its_file_opens_whole_and_keeps_its_layout(launch, its_file):
    rows, before = contents(its_file), layout(its_file)
    server = launch(db=its_file).start()
    counts = server.read("pulse://runtime/health")["counts"]
    assert counts == {"manifests": 3, "signals": 12, "connections": 4}
    report = server.call("get_manifest", loop_id="prism.benchmark")["conformance"]
    assert len(report["results"]) == 23
    assert contents(its_file) == rows

    assert (
        server.call("audit_trace", as_of="2027-01-01", store_violations=True)["violations_stored"]
        == 5
    )
    assert [each["data"]["action_id"] for each in server.receive("prism.benchmark")] == ["a4", "a5"]
    assert layout(its_file) == before


def test_a_new_file_has_its_layout(launch, its_file):
    assert layout(launch().start().db) == layout(its_file)
