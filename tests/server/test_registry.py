import json

import pytest

import pulse_rules

from ..builders import LINEAR, ROOT, loop, nests, phase, send, without
from .support import document, sql, statuses

TRIAGE = document("examples/triage.pulse.json")
SENDS = {"connections": [send("b", "OutcomeSignal", cadence="async")]}


def version(number, **fields):
    return loop(version=number, **fields)


def failing(number):
    """It claims an audit log, and has none."""
    slots = {**loop()["substrates"], "audit": None}
    return version(number, invariants={"append_only_audit": True}, substrates=slots)


def targets(server, loop_id="acme.main", **options):
    return server.call("trace_connection", loop_id=loop_id, **options)["reachable_loops"]


def test_a_report_is_the_one_that_check_gives(server):
    expected = pulse_rules.report_as_json(pulse_rules.check(TRIAGE))
    reply = server.call("validate_manifest", manifest=TRIAGE)
    report = reply["conformance"]
    assert reply["schema_valid"]
    assert statuses(report) == expected["subjects"][0]["tests"]
    assert list(statuses(report)) == [f"T{number:02}" for number in range(1, 24)]
    assert (report["overall"], report["degraded_checks"]) == ("fail", False)
    [ours], [theirs] = report["findings"], expected["findings"]
    assert without(ours, "location") == without(theirs, "location")
    assert ours["location"]["pointer"] == "/phases/0/outputs/tokens/0"
    assert report["results"][15]["rationale"] == ours["message"]
    assert server.call("list_loops")["count"] == 0


def test_a_degraded_loop_skips_what_it_cannot_prove(server):
    report = server.register(loop("a:retrieve", "b"))["conformance"]
    assert (report["overall"], report["degraded_checks"]) == ("pending", True)
    assert statuses(report)["T16"] == "skipped"


def test_a_loop_is_checked_beside_the_registered_ones(server):
    taker = loop(phase("a:retrieve > b"), phase("b > a", takes=LINEAR), name="acme.other")
    assert server.register(taker)["conformance"]["overall"] == "fail"
    sender = loop(phase("a:retrieve > b"), phase("b > a", emits=LINEAR))
    server.register({**sender, "connections": [send("b", LINEAR, to_phase="b")]})
    assert server.call("run_conformance", loop_id="acme.other")["overall"] == "pending"
    assert server.read("pulse://conformance/acme.other")["overall"] == "pending"


@pytest.mark.slow
def test_a_manifest_that_breaks_the_schema_is_refused_in_ajv_s_terms(server):
    manifest = {**without(loop(name="Bad"), "cadence"), "extra": 1, "owner": 5}
    reply = server.refused("register_manifest", manifest=manifest)
    assert reply["error"] == "schema validation failed"
    found = {(e["instancePath"], e["keyword"], *e["params"].items()) for e in reply["errors"]}
    assert found >= {
        ("", "required", ("missingProperty", "cadence")),
        ("", "additionalProperties", ("additionalProperty", "extra")),
        ("/owner", "type", ("type", "string")),
    }
    assert not server.call("validate_manifest", manifest=manifest)["schema_valid"]


@pytest.mark.parametrize(
    "change",
    [
        *({"phases": [None]}, {"connections": {}}, {"loop_id": 5}, {"loop_id": None}),
        *({"version": 1}, {"nesting": []}, {"loop_id": "/etc/\0"}, {"workspace_scope": "x"}),
    ],
    ids=str,
)
def test_a_malformed_manifest_gets_a_report(server, change):
    reply = server.call("validate_manifest", manifest=loop() | change)
    assert (reply["schema_valid"], reply["conformance"]["overall"]) == (False, "fail")
    assert server.refused("register_manifest", manifest=loop() | change)["errors"]


def test_a_manifest_over_a_limit_is_refused(server):
    manifest = loop(*(f"p{number}" for number in range(2001)))
    assert "2,000 phases" in server.refused("register_manifest", manifest=manifest)["error"]


def test_a_rerun_changes_the_report_of_its_own_version_alone(server):
    server.register(failing("1.0.0"), version("2.0.0"))
    assert server.call("run_conformance", loop_id="acme.main")["version"] == "2.0.0"
    assert server.call("run_conformance", loop_id="acme.main@1.0.0")["overall"] == "fail"
    stored = "SELECT version, conformance_status, conformance_report FROM manifests ORDER BY 1"
    rows = [(v, status, json.loads(text)["version"]) for v, status, text in sql(server.db, stored)]
    assert rows == [("1.0.0", "fail", "1.0.0"), ("2.0.0", "pending", "2.0.0")]


def test_the_latest_is_the_highest_version(server):
    server.register(version("2.0.0"), version("10.0.0", owner="ten"), version("9.0.0"))
    assert server.call("get_manifest", loop_id="acme.main")["manifest"]["owner"] == "ten"
    assert server.read("pulse://conformance/acme.main")["version"] == "10.0.0"
    assert server.read("pulse://session-types/acme.main")["version"] == "10.0.0"


def test_a_version_may_follow_the_id(server):
    server.register(version("1.0.0", **SENDS), loop("x:retrieve", "y", version="2.0.0"))
    name = "acme.main@1.0.0"
    assert server.call("get_manifest", loop_id=name)["manifest"]["version"] == "1.0.0"
    assert server.call("resolve_phase", loop_id=name, phase_id="b")["phase"]["id"] == "b"
    assert targets(server, name) == ["acme.other"]
    assert server.read("pulse://conformance/acme.main%401.0.0")["version"] == "1.0.0"
    assert server.read(f"pulse://session-types/{name}")["session_type"] == "a · b"
    assert "different" in server.refused("get_manifest", loop_id=name, version="2.0.0")["error"]
    assert "1.0.0, 2.0.0" in server.refused("get_manifest", loop_id="acme.main@3.0.0")["help"]


def test_connections_follow_the_highest_version(server):
    def stored():
        return sql(server.db, "SELECT from_loop_id, to_loop_id, cadence FROM connections")

    assert not server.register(version("1.0.0", **SENDS))["replaced"]
    assert server.register(version("1.0.0", **SENDS))["replaced"]
    assert stored() == [("acme.main", "acme.other", "async")]
    server.register(version("1.0.0"))
    assert (stored(), targets(server)) == ([], [])
    server.register(version("0.9.0", **SENDS))
    assert (stored(), targets(server)) == ([], [])


def test_stale_connections_that_os_pulse_left_are_not_shown(server):
    server.register(loop())
    row = "(NULL, 'acme.main', 'b', 'acme.gone', NULL, 'OutcomeSignal', 'mcp', NULL, NULL)"
    sql(server.db, f"INSERT INTO connections VALUES {row}")
    assert targets(server) == server.call("export_topology")["edges"] == []


def test_a_walk_goes_as_deep_as_it_is_told_and_ends_on_a_cycle(server):
    for name, target in zip("abc", "bca", strict=True):
        server.register(
            loop(name=f"ring.{name}", connections=[send("b", "OutcomeSignal", f"ring.{target}")])
        )
    near = server.call("trace_connection", loop_id="ring.a", max_depth=1)
    assert (near["reachable_loops"], len(near["edges"])) == (["ring.b"], 1)
    far = server.call("trace_connection", loop_id="ring.a", max_depth=10)
    assert (far["reachable_loops"], len(far["edges"])) == (["ring.b", "ring.c"], 3)
    unknown = server.call("trace_connection", loop_id="no.such")
    assert (unknown["registered"], unknown["edges"]) == (False, [])


def test_the_topology_has_inner_loops_whichever_end_declares_them(server):
    server.register(
        loop(nesting=nests("acme.inner", "acme.both")),
        loop(name="acme.both", nesting=nests(parent="acme.main")),
        loop(name="acme.child", nesting=nests(parent="acme.main")),
    )
    nesting = server.call("export_topology")["nesting"]
    assert {each["parent"] for each in nesting} == {"acme.main"}
    assert sorted(each["child"] for each in nesting) == ["acme.both", "acme.child", "acme.inner"]
    assert '"acme.main" -> "acme.inner"' in server.call("export_topology", format="dot")["dot"]
    assert server.call("list_loops", parent_loop="acme.main")["count"] == 2


def test_text_stays_text_in_dot(server):
    target = 'a"b\\" -> evil;\n}'
    server.register(version("0.1.0"), loop(connections=[send("b", "OutcomeSignal", target)]))
    dot = server.call("export_topology", format="dot")["dot"]
    assert dot.split("\n")[3:] == [
        '  "acme.main" [color=red];',
        r'  "acme.main" -> "a\"b\\\" -> evil;\\n}" [label="OutcomeSignal"];',
        "}",
    ]


def test_a_body_loop_registers_with_its_signals(server):
    manifest = {
        "pulse_protocol_version": "0.1",
        "loop_id": "body-os.embodiment",
        "version": "0.1.0",
        "phases": [phase("a"), phase("b", outputs=[{"to": "x", "token": "SurpriseSignal"}])],
        "substrates": [],
        "cross_loop_signals": {"emits": [{"token": "SurpriseSignal", "to": "loop:acme.main"}]},
    }
    server.register(manifest)
    assert targets(server, "body-os.embodiment") == ["acme.main"]
    resolved = server.call("resolve_phase", loop_id="body-os.embodiment", phase_id="a")
    assert resolved["invariants"] == {}


def test_a_listing_is_filtered_and_paged(server):
    server.register(
        *(loop(name=f"acme.{name}", owner="o'" + name[0]) for name in ("x1", "x2", "y"))
    )
    page = server.call("list_loops", owner="o'x", limit=1.0, offset=1, parent_loop=None)
    assert (page["total"], [each["loop_id"] for each in page["loops"]]) == (2, ["acme.x1"])


@pytest.mark.parametrize("damage", ["{", "[]", '{"loop_id": "acme.bad", "phases": 5}', b"\xff"])
def test_a_damaged_row_spoils_no_other(server, damage):
    row = "('acme.bad', '1.0.0', '0.1', NULL, 'required', ?, NULL, 0, NULL, NULL)"
    sql(server.db, f"INSERT INTO manifests VALUES {row}", damage)
    assert server.register(loop(**SENDS))["conformance"]["overall"] != "pass"
    assert len(server.call("export_topology")["edges"]) == 1
    assert "malformed" in server.refused("resolve_phase", loop_id="acme.bad", phase_id="a")["error"]
    is_error, reply = server.attempt("run_conformance", loop_id="acme.bad")
    assert "acme.bad@1.0.0" in reply["error"] if is_error else reply["overall"] == "fail"


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("get_manifest", {}, "has no `loop_id`"),
        ("get_manifest", {"loop_id": None}, "must be text"),
        ("get_manifest", {"loopId": "acme.main"}, "rename it to `loop_id`"),
        ("get_manifest", {"loop_id": "acme.mian"}, "did you mean `acme.main`"),
        ("resolve_phase", {"loop_id": "acme.main", "phase_id": "z"}, "its phases are a, b"),
        ("list_loops", {"limit": 0}, "at least 1"),
        ("list_loops", {"limit": "5"}, "remove the quotes"),
        ("export_topology", {"format": "svg"}, "json"),
        ("validate_manifest", {"manifest": {}}, "has no `loop_id`"),
        ("validate_manifest", {"manifest": "examples/triage.pulse.json"}, "must be an object"),
        ("validate_manifest", {"manifest": loop(owner=float("inf"))}, "not JSON"),
    ],
)
def test_a_bad_call_names_its_cause(server, tool, arguments, cause):
    server.register(loop())
    assert cause in json.dumps(server.refused(tool, **arguments))


@pytest.mark.slow
def test_the_flags_of_check_apply(launch, folder):
    strict = {"type": "object", "required": ["owner"]}
    server = launch("--schema-path", folder("own.json", strict), "--rules", ROOT / "examples/house")
    server.start()
    [error] = server.refused("register_manifest", manifest=loop())["errors"]
    assert error["params"] == {"missingProperty": "owner"}
    server.refused("register_manifest", manifest={"loop_id": "a.b", "owner": "x"})
    assert "custom" in {
        finding["test"] for finding in server.register(loop(owner="x"))["conformance"]["findings"]
    }


@pytest.mark.slow
def test_a_manifest_with_errors_does_not_replace_one_that_had_none(server):
    broken, worse = loop("a:retrieve > a", "b > a"), loop("a:retrieve > a", "b > a", "c > a")
    server.register(loop())
    refusal = server.refused("register_manifest", manifest=broken)
    assert "does not replace acme.main@1.0.0, which had none" in refusal["error"]
    assert ("force" in refusal["help"], refusal["conformance"]["overall"]) == (True, "fail")
    assert not server.register({**broken, "version": "1.0.1"})["replaced"]
    assert server.call("register_manifest", manifest=broken, force=True)["replaced"]
    assert [server.register(each)["replaced"] for each in (worse, loop())] == [True, True]


def test_what_os_pulse_stored_is_judged_before_it_is_replaced(server):
    broken = loop("a:retrieve > a", "b > a")
    server.register(loop())
    sql(server.db, "UPDATE manifests SET conformance_status = 'fail', conformance_report = '{}'")
    assert "had none" in server.refused("register_manifest", manifest=broken)["error"]
    sql(server.db, "UPDATE manifests SET manifest_json = '{'")
    assert server.register(broken)["replaced"]
