"""What the MCP specification and JSON-RPC ask of a server."""

import json

import pytest

from ..builders import ROOT
from .support import outcome, over_http, post, sql

MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.mark.slow
def test_an_unknown_tool_is_a_protocol_error(server):
    error = server.request("tools/call", {"name": "get_manifests"})["error"]
    assert (error["code"], "did you mean `get_manifest`" in error["message"]) == (-32602, True)


@pytest.mark.parametrize("method", ["tools/list", "resources/list", "resources/templates/list"])
def test_a_cursor_that_it_never_gave_is_refused(server, method):
    assert server.request(method, {"cursor": "x"})["error"]["code"] == -32602


@pytest.mark.parametrize("uri", ["pulse://nothing", "pulse://conformance/no.such"])
def test_a_missing_resource_has_the_code_of_the_clients_era(server, launch, uri):
    assert server.request("resources/read", {"uri": uri})["error"]["code"] == -32002
    answer = launch().request("resources/read", {"uri": uri, "_meta": MODERN})
    assert answer["error"]["code"] == -32602


def test_a_damaged_database_is_no_missing_resource(launch):
    server = launch().start()
    sql(server.db, "DROP TABLE connections")
    answer = server.request("resources/read", {"uri": "pulse://runtime/health"})
    assert answer["error"]["code"] == -32603


@pytest.mark.parametrize(
    ("line", "code", "request_id"),
    [(b"{bad", -32700, None), (b"[]", -32600, None), (b'{"jsonrpc": "2.0", "id": 7}', -32600, 7)],
)
def test_a_line_that_is_no_message_is_answered(server, line, code, request_id):
    server.write(line)
    answer = server.next()
    assert (answer["error"]["code"], answer["id"]) == (code, request_id)


def test_the_version_in_a_request_must_match_its_header(tmp_path):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": MODERN}}
    with over_http(tmp_path / "pulse.db") as (url, _):
        for headers in ({}, {"MCP-Protocol-Version": "2025-11-25"}):
            status, answer = post(url, json.dumps(body), headers)
            assert (status, json.loads(answer)["error"]["code"]) == (400, -32020)


def test_a_tool_that_consumes_or_overwrites_says_so(server):
    tools = server.request("tools/list", {})["result"]["tools"]
    destructive = {each["name"] for each in tools if each["annotations"].get("destructiveHint")}
    assert destructive == {
        *("receive_signal", "acknowledge_signals", "register_manifest", "run_conformance")
    }


def test_the_tokens_are_a_tool_and_the_schema_a_resource(server):
    assert server.call("list_tokens") == server.read("pulse://tokens")
    schema = json.loads((ROOT / "schemas/pulse-loop-manifest.v0.2.json").read_bytes())
    assert server.read("pulse://schemas/manifest") == schema


def test_every_time_that_it_takes_can_be_audited(server):
    for time in ("1970-01-01T00:00:00Z", "2255-03-14T16:00:00Z"):
        server.call("emit_signal", **outcome(time=time))
    for time in ("1969-12-31T23:59:59Z", "2255-03-14T16:00:00.001Z", "2261-01-01T00:00:00Z"):
        assert "2255" in server.refused("emit_signal", **outcome(time=time))["error"]
    events = server.call("audit_trace", store_violations=False)["events"]
    assert (events["signals"], events["unreadable"]) == (2, 0)
