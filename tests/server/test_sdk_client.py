"""The SDK's own client drives every tool and resource, over each transport and protocol era."""

import json
import os
from contextlib import ExitStack

import anyio
import jsonschema
import pytest
from mcp import Client, MCPError, StdioServerParameters

from pulse_rules.server.interface import TOOLS

from ..builders import ROOT
from .support import LONG_AGO, SERVE, document, outcome, over_http, statuses

pytestmark = pytest.mark.slow

GRAPHONOMOUS, PRISM = "graphonomous.continual_learning", "prism.benchmark"


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_every_tool_and_resource(transport, mode, tmp_path, private_cache):
    async def session(target):
        async with Client(target, mode=mode) as client:
            await drive_tools(client)
            await drive_resources(client)

    with ExitStack() as cleanup:
        if transport == "http":
            target, _ = cleanup.enter_context(over_http(tmp_path / "pulse.db"))
        else:
            target = StdioServerParameters(
                command=SERVE[0],
                args=[*SERVE[1:], "--db", str(tmp_path / "pulse.db")],
                env={"PULSE_RULES_CACHE_DIR": os.environ["PULSE_RULES_CACHE_DIR"]},
            )
        anyio.run(session, target)


async def drive_tools(client):
    uncalled = {tool.name for tool in (await client.list_tools()).tools}
    assert len(uncalled) == 18

    async def call(name, **arguments):
        uncalled.discard(name)
        result = await client.call_tool(name, arguments)
        assert not result.is_error, result.content
        return json.loads(result.content[0].text)

    broken = await call("validate_manifest", manifest=document("examples/triage.pulse.json"))
    assert statuses(broken["conformance"])["T16"] == "fail"
    [finding] = broken["conformance"]["findings"]
    explained = await call("explain_finding", fingerprint=finding["fingerprint"])
    assert explained["findings"][0]["derivation"][0]["fact"].startswith("linear_token_lost(")

    for name in (GRAPHONOMOUS, PRISM):
        reply = await call("register_manifest", manifest=document(f"manifests/{name}.json"))
        assert (reply["status"], reply["loop_id"]) == ("registered", name)
    assert [each["loop_id"] for each in (await call("list_loops"))["loops"]] == [
        *(PRISM, GRAPHONOMOUS)
    ]
    manifest = (await call("get_manifest", loop_id=PRISM))["manifest"]
    assert manifest == document(f"manifests/{PRISM}.json")
    resolved = await call("resolve_phase", loop_id=GRAPHONOMOUS, phase_id="act_store")
    assert resolved["phase"]["kind"] == "act"
    assert statuses(await call("run_conformance", loop_id=GRAPHONOMOUS))["T16"] == "pass"
    assert PRISM in (await call("trace_connection", loop_id=GRAPHONOMOUS))["reachable_loops"]
    assert len((await call("export_topology"))["nodes"]) == 2

    [path] = (ROOT / "manifests").glob("*.choreography.json")
    part = await call("project_choreography", choreography=document(path), participant=PRISM)
    assert [(each["action"], each["token"]) for each in part["obligations"]][:1] == [
        ("expect", "OutcomeSignal")
    ]
    compared = await call("check_compat", old=PRISM, new={**manifest, "version": "9.0.0"})
    assert compared["ok"]

    drafted = await call("discover", events=[{"phase_id": "ask"}, {"phase_id": "answer"}])
    assert (await call("validate_manifest", manifest=drafted["manifests"][0]))["schema_valid"]

    await call("emit_signal", **outcome(id="s1", time=LONG_AGO))
    assert (await call("audit_trace"))["violations_stored"] == 1
    [signal] = (await call("receive_signal", loop_id="acme.main", acknowledge=True))["signals"]
    done = await call("acknowledge_signals", loop_id="acme.main", ce_ids=[signal["ce_id"]])
    assert (done["acknowledged"], (await call("list_tokens"))["count"]) == (1, 8)
    assert signal["data"]["witness"]["token_id"] == "s1"
    assert (await call("query_facts", sql="SELECT count(*) AS n FROM loop"))["rows"] == [{"n": 2}]

    assert (await client.call_tool("get_manifest", {"loop_id": "no.such"})).is_error
    assert not uncalled


async def drive_resources(client):
    unread = {str(each.uri) for each in (await client.list_resources()).resources}
    templates = (await client.list_resource_templates()).resource_templates
    unread |= {each.uri_template.format(loop_id=GRAPHONOMOUS) for each in templates}

    async def read(uri):
        unread.remove(uri)
        [contents] = (await client.read_resource(uri)).contents
        assert contents.mime_type == "application/json"
        return json.loads(contents.text)

    assert (await read("pulse://runtime/health"))["counts"]["signals"] == 2
    assert (await read("pulse://manifests/recent"))["count"] == 2
    assert (await read("pulse://signals/recent"))["signals"][-1]["ce_id"] == "s1"
    assert (await read("pulse://tokens"))["tokens"]["OutcomeSignal"]["ttl_ms"] == 3_600_000
    assert len((await read(f"pulse://conformance/{GRAPHONOMOUS}"))["results"]) == 23
    assert "phases" in (await read("pulse://schemas/manifest"))["properties"]
    derived = await read(f"pulse://session-types/{GRAPHONOMOUS}")
    assert derived["session_type"].startswith("retrieve_ctx · route_topology")
    assert not unread
    for missing in ("pulse://conformance/no.such", "pulse://nothing"):
        with pytest.raises(MCPError, match="not found"):
            await client.read_resource(missing)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=list(TOOLS))
def test_each_argument_is_described_and_its_examples_fit(tool):
    jsonschema.Draft202012Validator.check_schema(tool.input_schema)
    for schema in tool.input_schema["properties"].values():
        assert schema["description"].endswith(".")
        # A comma inside YAML's braces would end a description, and start a keyword.
        assert None not in schema.values()
        for example in schema.get("examples", ()):
            jsonschema.validate(example, schema)
