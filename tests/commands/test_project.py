import json

import pytest

import pulse_rules

from ..builders import ROOT
from ..rules.choreography.builders import TOKENS, inline, parallel, party, step, talk, token
from ..rules.choreography.form_cases import ASK, INNER, REPLY
from ..rules.choreography.participant_cases import ANSWERER, ASKER, GUARDED, PING
from ..rules.choreography.test_random_choreographies import merged

REFERENCE = ROOT / "manifests" / "continual_learning_with_prism.choreography.json"


def test_the_reference_merges_back(engine):
    steps = json.loads(REFERENCE.read_text())["global_type"]
    assert merged(pulse_rules.project(REFERENCE, engine=engine)) == steps


@pytest.mark.slow
def test_a_guard_is_on_both_sides_and_in_the_senders_connections(cli):
    def projected(participant):
        status, out, _ = cli("project", REFERENCE, "--participant", participant, "--format", "json")
        assert status == 0
        return json.loads(out)

    sender, receiver = projected("graphonomous.continual_learning"), projected("agentromatic")
    first = {
        "step": 1,
        "token": "DeliberationRequest",
        "guard": "kappa > 0",
        "cadence": None,
        "after": [],
    }
    assert sender["obligations"][0] == first | {"action": "emit", "peer": receiver["participant"]}
    assert receiver["obligations"][0] == first | {"action": "expect", "peer": sender["participant"]}
    assert sender["connections"][0]["emit_condition"] == "kappa > 0"


@pytest.mark.slow
def test_the_printed_block_can_be_pasted(cli, folder):
    folder("a.json", ASKER | {"connections": []})
    folder("b.json", ANSWERER)
    folder("junk.json", "{")
    always = "name == '{0}' or name != '{0}'".format("\x9b\u202e")
    name = folder("talk.json", talk(f"1: a>b Ask ? {always}", REPLY))
    status, out, _ = cli("project", name, "--participant", "t.a")
    assert (status, out.isascii()) == (0, True)
    block = json.loads("{" + out[out.index('"connections"') :] + "}")
    assert [(each["emit_phase"], each["to_phase"]) for each in block["connections"]] == [("p", "p")]
    report = pulse_rules.check(name, "b.json", ASKER | block, tokens=TOKENS, strict=True)
    assert report.ok


def test_without_a_manifest_the_phase_is_left_to_fill_in(cli, folder):
    _, out, _ = cli("project", folder("talk.json", talk(ASK, among="a b c")))
    assert '"emit_phase": "PHASE_ID"' in out
    assert "Replace PHASE_ID" in out
    assert "t.c\n  takes part in no step" in out


def test_steps_share_a_connection_unless_their_phases_differ():
    twice = talk(ASK, "2: a>b Ask after 1")
    assert len(pulse_rules.project(twice, "t.a").connections) == 1
    loop = party("a", "p !Ask>b", "q !Ask>b")
    connections = pulse_rules.project(twice, "t.a", manifests=loop).connections
    assert [each["emit_phase"] for each in connections] == ["p", "q"]


def test_steps_with_different_guards_have_a_connection_each():
    steps = "1: a>b Ask ? x > 0", "2: a>b Ask ? x < 0", "3: a>b Ask after 1 ? x > 0"
    connections = pulse_rules.project(talk(*steps), "t.a").connections
    assert [each["emit_condition"] for each in connections] == ["x > 0", "x < 0"]


def test_of_several_phases_only_the_one_that_is_wired_is_suggested():
    def ends(*manifests):
        [connection] = pulse_rules.project(talk(ASK), "t.a", manifests=manifests).connections
        return connection["emit_phase"], connection.get("to_phase")

    sender = party("a", "r:route > p q", "p !Ask>z >", "q !Ask>z")
    taker = party("b", "r:route > p q", "p ?Ask >", "q ?Ask")
    assert ends(sender, taker) == ends()
    sender["connections"][1]["to_loop"] = "t.b"
    taker["phases"][3]["inputs"]["from"] = "loop:t.z"
    assert ends(sender, taker) == ("q", "p")


def test_a_taker_that_is_not_wired_yet_is_suggested():
    taker = party("b", "p ?Ask")
    del taker["phases"][1]["inputs"]["from"]
    assert pulse_rules.project(talk(ASK), "t.a", manifests=taker).connections[0]["to_phase"] == "p"


def test_inlining_flattens_names_orders_and_guards():
    inner = talk(ASK, REPLY, "3: a>b Ack after 2 ? y > 0", "4: b>a Note after 1", name="inner")
    outer = talk(
        "go: b>a Go",
        parallel(inline(2, "middle", guard="x > 0"), after=["go"]),
        "3: a>b Stop after 2",
    )
    middle = talk(inline("x", "inner"), name="middle", among="a b")
    whole = pulse_rules.project(outer, manifests=[inner, middle])
    assert [(each["step"], each.get("after"), each.get("guard")) for each in merged(whole)] == [
        ("go", None, None),
        ("2.x.1", ["go"], "x > 0"),
        ("2.x.2", ["2.x.1"], None),
        ("2.x.3", ["2.x.2"], "(x > 0) && (y > 0)"),
        ("2.x.4", ["2.x.1"], None),
        (3, ["2.x.3", "2.x.4"], None),
    ]


def test_the_diagram_keeps_text_as_text(cli, folder):
    hostile = step(ASK) | {"step": "end;\n%%{init}%%", "guard": "s == '<b>#1;'"}
    _, out, _ = cli("project", folder("talk.json", talk(hostile)), "--format", "mermaid")
    assert out.splitlines() == [
        "sequenceDiagram",
        "  participant p0 as t.a",
        "  participant p1 as t.b",
        "  opt s == '#60;b#62;#35;1#59;'",
        f"    p0-)p1: end#59;#10;#37;#37;#123;init#125;#37;#37;. {token('Ask')}",
        "  end",
    ]


def test_an_ill_formed_choreography_is_projected_but_fails(cli, folder):
    status, out, err = cli("project", folder("talk.json", talk(ASK, "2: a>b Ask")), "--format=json")
    assert (status, len(json.loads(out)["projections"])) == (1, 2)
    assert "racing-steps" in err


@pytest.mark.parametrize(
    ("document", "options", "status", "message"),
    [
        (PING, "--participant t.z", 2, "`t.z` is not a participant of t.talk; they are t.a, t.b"),
        (PING, "--participant t.", 2, "they are t.a, t.b"),
        (ASKER, "", 2, "expected one choreography, but found the loop t.a@1.0.0"),
        (talk(ASK, version="x"), "", 1, "T01 schema-violation"),
        (talk("1: a>b Ask after 1"), "", 1, "after-cycle"),
        (talk(inline(1, "inner"), among="a"), "", 1, "which is not among the checked files"),
        (talk(inline(1, "bad"), among="a"), "", 2, "`t.bad` is invalid"),
    ],
)
def test_what_cannot_be_projected_is_explained(cli, folder, document, options, status, message):
    folder("bad.json", INNER | {"choreography_id": "t.bad", "version": "x"})
    result = cli("project", folder("talk.json", document), *options.split())
    assert result[:2] == (status, "")
    assert message in result[2]


def test_a_choreography_can_be_looked_up(cli, folder):
    folder("loops/a.json", GUARDED)
    assert "kappa > 0" in cli("project", "t.ta@1.0.0", "--manifests", "loops")[1]
