"""Compatibility, projection and explanations."""

import json

import pytest

import pulse_rules

from ..builders import ROOT, loop, without
from .support import LONG_AGO, contents, document, outcome, statuses

pytestmark = pytest.mark.slow

OLD, SAFE, BREAKING = (
    document(f"examples/returns/returns-{number}.pulse.json")
    for number in ("1.9.0", "1.10.0", "2.0.0")
)
LEDGER = document("examples/returns/ledger.pulse.json")
TRIAGE = document("examples/triage.pulse.json")
REFERENCE = document("manifests/continual_learning_with_prism.choreography.json")
PARTICIPANTS = [document(f"manifests/{name}.json") for name in REFERENCE["participants"]]
GRAPHONOMOUS = PARTICIPANTS[0]


def test_versions_are_compared_by_name_or_before_they_are_registered(server):
    server.register(OLD, SAFE, LEDGER)
    assert server.call("check_compat", old="acme.returns@1.9.0", new="acme.returns")["ok"]
    expected = pulse_rules.compat(SAFE, BREAKING, manifests=[LEDGER])
    for new in (BREAKING, json.dumps(BREAKING)):
        reply = server.call("check_compat", old="acme.returns", new=new)
        [subject] = reply["subjects"]
        assert (reply["ok"], reply["counts"]) == (False, expected.counts)
        assert [each["id"] for each in subject["breaks"]] == [LEDGER["loop_id"]]


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (str(ROOT / "examples/returns/returns-2.0.0.pulse.json"), "loop not found"),
        (LEDGER, "different loops"),
        (without(SAFE, "cadence"), "has no `cadence`"),
        (REFERENCE, "choreography"),
        ({}, "has no"),
    ],
    ids=["a path", "another loop", "no graph", "a choreography", "nothing"],
)
def test_what_cannot_be_compared_is_refused(server, new, cause):
    assert cause in server.refused("check_compat", old=OLD, new=new)["error"]


def test_a_projection_is_the_one_that_project_gives(server):
    name = GRAPHONOMOUS["loop_id"]
    alone = server.call("project_choreography", choreography=REFERENCE)
    assert len(alone["projections"]) == 3
    assert statuses(alone["conformance"]) == {"T01": "pass", "T20": "pending"}

    server.register(*PARTICIPANTS)
    reply = server.call("project_choreography", choreography=REFERENCE, participant=name)
    expected = pulse_rules.project(REFERENCE, name, manifests=PARTICIPANTS)
    assert reply["connections"] == list(expected.connections)
    assert [each["step"] for each in reply["obligations"]] == [o.step for o in expected.obligations]
    assert reply["conformance"]["overall"] == "pass"

    server.call("register_manifest", manifest=without(GRAPHONOMOUS, "connections"), force=True)
    after = server.call("project_choreography", choreography=REFERENCE)["conformance"]
    assert statuses(after)["T20"] == "fail"


def test_a_choreography_may_inline_another(server):
    steps = [{"step": 1, "choreography": REFERENCE["choreography_id"]}]
    outer = {**REFERENCE, "choreography_id": "acme.outer", "global_type": steps}
    assert "inlines" in server.refused("project_choreography", choreography=outer)["error"]
    reply = server.call("project_choreography", choreography=outer, inlined=[REFERENCE])
    assert reply["projections"][0]["obligations"][0]["step"] == "1.1"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"choreography": REFERENCE, "participant": "no.such"}, "not a participant"),
        ({"choreography": without(REFERENCE, "participants")}, "has no `participants`"),
        ({"choreography": loop()}, "not a choreography"),
        ({"choreography": str(ROOT / "manifests")}, "choreography not found"),
    ],
    ids=["a stranger", "malformed", "a loop", "a path"],
)
def test_what_cannot_be_projected_is_refused(server, arguments, cause):
    assert cause in server.refused("project_choreography", **arguments)["error"]


def test_the_server_s_own_choreographies_decide_t20(launch):
    server = launch("--choreographies", ROOT / "manifests").start()
    assert statuses(server.register(*PARTICIPANTS)["conformance"])["T20"] == "pass"
    reply = server.call("validate_manifest", manifest=without(GRAPHONOMOUS, "connections"))
    assert statuses(reply["conformance"])["T20"] == "fail"
    projected = server.call("project_choreography", choreography=REFERENCE["choreography_id"])
    assert projected["conformance"]["overall"] == "pass"
    assert server.call("query_facts", sql="FROM choreography")["count"] == 1


def explained(server, finding):
    reply = server.call("explain_finding", fingerprint=finding["fingerprint"])
    [again], [rule] = reply["findings"], reply["rules"]
    assert (again["message"], rule["rule"]) == (finding["message"], finding["rule"])
    return again["derivation"]


def test_a_fingerprint_from_any_call_is_enough(server):
    server.register(SAFE, LEDGER)
    replies = [
        server.call("validate_manifest", manifest=TRIAGE)["conformance"],
        server.refused("register_manifest", manifest=without(TRIAGE, "cadence"))["conformance"],
        server.call("check_compat", old="acme.returns", new=BREAKING),
        server.call("audit_trace", events=[{"phase_id": "ghost"}], loop_id="acme.returns"),
    ]
    assert all(explained(server, reply["findings"][0]) for reply in replies)


def test_a_stored_finding_is_explained_after_a_restart_and_nothing_is_stored(launch):
    first = launch().start()
    first.call("emit_signal", **outcome(time=LONG_AGO))
    audited = first.call("audit_trace", store_violations=False)["findings"]
    findings = [*first.register(TRIAGE)["conformance"]["findings"], *audited]
    before, second = contents(first.db), launch().start()
    assert len(findings) == 3
    assert all(explained(second, finding) for finding in findings)
    assert contents(first.db) == before


def test_findings_can_be_chosen_by_loop_and_rule(server):
    server.register(TRIAGE)
    for subject in ({"loop_id": "acme.triage"}, {"manifest": TRIAGE}):
        [finding] = server.call("explain_finding", **subject, rule="T16")["findings"]
        assert finding["witness"]["run"] == ["fetch", "sort", "shortcut", "assign"]
    assert server.call("explain_finding", loop_id="acme.triage", rule="T14")["count"] == 0
    server.call("emit_signal", **outcome(source="acme.triage", time=LONG_AGO))
    both = server.call("explain_finding", loop_id="acme.triage@1.0.0")["findings"]
    assert [each["test"] for each in both] == ["T16", "T22"]
    [rule] = server.call("explain_finding", rule="linear-token-lost")["rules"]
    assert "linear_token_lost(" in rule["clauses"][0]["text"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give a `fingerprint`"),
        ({"fingerprint": "0" * 16}, "finding not found"),
        ({"rule": "linear-token-lots"}, "did you mean `linear-token-lost`"),
        ({"loop_id": "no.such"}, "loop not found"),
    ],
    ids=str,
)
def test_what_cannot_be_explained_is_refused(server, arguments, cause):
    assert cause in server.refused("explain_finding", **arguments)["error"]
