"""Loops against their choreography, which is always the first document."""

from ...builders import loop, phase, send
from ..loop.case import finds
from .builders import inline, party, server, talk, token
from .case import case
from .form_cases import ASK, REPLY

PING = talk(ASK, REPLY)
GUARDED = talk("1: a>b Ask ? kappa > 0", REPLY)
TWICE = talk(ASK, REPLY, "3: a>b Ask after 2", "4: b>a Reply after 3")
ASKER, ANSWERER = party("a", "p !Ask>b", "q ?Reply"), party("b", "p ?Ask", "q !Reply>a")
A_FAILS, B_FAILS = (finds("participant-fails", f"/participants/{index}") for index in (0, 1))
SERVER = server("b", "p ?Ask", "q !Reply>a")
SENT, WHEN = "/connections/0/token", "/connections/0/emit_condition"


def asker(*conditions, **fields):
    """It does without a reply."""
    manifest = with_source(ASKER, "external", 2)
    sends = [
        send("p", token("Ask"), "t.b", each, f"c{i}", **fields) for i, each in enumerate(conditions)
    ]
    return manifest | {"connections": sends}


def with_source(manifest, source, index=1):
    phases = [*manifest["phases"]]
    phases[index] = phases[index] | {"inputs": phases[index]["inputs"] | {"from": source}}
    return manifest | {"phases": phases}


def degraded(name, *phases, **fields):
    return loop(*phases, name=f"t.{name}", **fields)


def waits(index, **witness):
    return finds("deadlock", f"/phases/{index}/inputs/tokens/0", **witness)


def left(index, run=None, **witness):
    return finds("left-waiting", f"/phases/{index}/inputs/tokens/0", run, **witness)


def by_x(spec):
    """A route that goes the first way if x > 0."""
    return spec, {"guards": dict(zip(spec.split()[-2:], ("x > 0", "else"), strict=True))}


CASES = {
    "a request and its reply": case("pass pass pass", PING, ASKER, ANSWERER),
    "a loop in no choreography": case(
        "pass pass pass skipped", PING, ASKER, ANSWERER, party("c", "p")
    ),
    "a missing manifest": case("pending pass", PING, ASKER, reason="needs the manifest of t.b"),
    "an invalid manifest": case(
        "pending pass skipped",
        PING,
        ASKER,
        ANSWERER | {"closure": {"from_phase": "x", "to_phase": "start"}},
        finds("unknown-phase", "/closure/from_phase"),
        reason="t.b fails T01 or T13",
    ),
    "only the highest version takes part": case(
        "pass pass skipped pass", PING, ASKER, party("b", "p", version="0.9.0"), ANSWERER
    ),
    "an older choreography binds nobody": case(
        "pass skipped pass pass", PING, talk("1: a>b Go", version="0.1.0"), ASKER, ANSWERER
    ),
    **{
        f"a choreography with {name} leaves its loops open": case(
            f"{status} pending", choreography, party("a", "p !Ask>b"), finding, reason=reason
        )
        for name, status, choreography, finding, reason in [
            (
                "a bad version",
                "skipped",
                talk(ASK, version="x"),
                finds("schema-violation", "/version"),
                "not well formed",
            ),
            (
                "a bad step",
                "fail",
                talk(ASK, "2: b>b Go"),
                finds("self-send", "/global_type/1/to"),
                "not well formed",
            ),
            (
                "a race",
                "fail",
                talk(ASK, "2: b>c Go", "3: b>c Go"),
                finds("racing-steps", "/global_type/2/step"),
                "not well formed",
            ),
            (
                "an unknown guard",
                "pending",
                talk(ASK, "2: b>c Go ? it rains"),
                finds("unknown-predicate", "/global_type/1/guard"),
                "not understood",
            ),
        ]
    },
    "an inlined choreography": case(
        "pass pass pass pass",
        talk(inline(1, "x"), among="a b"),
        talk(ASK, REPLY, name="x"),
        ASKER,
        ANSWERER,
    ),
    "a choreography that is inlined twice": case(
        "pass pass pass pass",
        talk(inline(1, "x"), inline(2, "x", after=[1]), among="a b"),
        talk(ASK, REPLY, name="x"),
        party("a", "p !Ask>b", "q ?Reply", "r !Ask>b", "s ?Reply"),
        party("b", "p ?Ask !Reply>a", "r ?Ask !Reply>a"),
    ),
    **{
        f"a part of a whole that {name}": case(
            statuses, talk(inline(1, "x"), *more, among="a b"), talk(ASK, name="x"), *rest
        )
        for name, statuses, more, rest in [
            (
                "a loop does not follow",
                "fail pending fail pass",
                [],
                [
                    party("a", "p"),
                    party("b", "p ?Ask"),
                    A_FAILS,
                    finds("emit-without-connection", "/loop_id"),
                ],
            ),
            (
                "has a race",
                "fail pending pending pending",
                ["2: a>b Ask"],
                [
                    party("a", "p !Ask>b"),
                    party("b", "p ?Ask"),
                    finds("racing-steps", "/global_type/1/step"),
                ],
            ),
        ]
    },
    "two versions with one number": case(
        "pending pending",
        talk(ASK),
        talk("1: a>b Go"),
        finds("conflicting-versions", "/choreography_id"),
    ),
    # connections and phases
    "an emit with no connection": case(
        "fail fail pass",
        PING,
        asker(),
        ANSWERER,
        A_FAILS,
        finds("emit-without-connection", "/loop_id", step="1", peer="t.b"),
    ),
    "an expect with no phase": case(
        "fail pass fail",
        PING,
        ASKER,
        party("b", "q !Reply>a"),
        B_FAILS,
        finds("expect-without-phase", "/loop_id", step="1"),
        finds("target-rejects-token", SENT),
    ),
    "a sender names the phase": case(
        "pass pass pass",
        talk(ASK),
        party("a", ("p !Ask>b", {"to_phase": "q"})),
        degraded("b", "p:retrieve", "q"),
    ),
    "a missing sender may name the phase": case(
        "pending pending", talk(ASK), degraded("b", "p:retrieve", "q"), reason="no phase is known"
    ),
    "a missing sender may feed a taker": case(
        "pending pending",
        PING,
        with_source(ANSWERER, ""),
        finds("token-not-provided", "/phases/1/inputs/tokens/0"),
    ),
    "a missing sender cannot feed a loop that takes nothing": case(
        "fail fail", talk(ASK), party("b", "p"), B_FAILS, finds("expect-without-phase", "/loop_id")
    ),
    "a loop sends what it should receive": case(
        "fail pass fail",
        PING,
        party("a", "p !Ask>b", "q ?Reply ?Ask"),
        party("b", "p ?Ask", "q !Reply>a !Ask>a"),
        B_FAILS,
        finds("sends-what-it-expects", "/connections/1/token", step="1", peer="t.a"),
    ),
    "a connection that no step mentions": case(
        "pass pass pass",
        talk(ASK),
        ASKER,
        ANSWERER,
        finds("connection-without-step", SENT, peer="t.a"),
    ),
    "another choreography mentions it": case(
        "pass pass pass pass", talk(ASK), talk("1: b>a Reply", name="x"), ASKER, ANSWERER
    ),
    # guards
    **{
        f"`{condition}` meets the guard": case("pass pass pass", GUARDED, asker(condition), SERVER)
        for condition in ("kappa > 0", "kappa >= 1", "!(max_kappa == 0)")
    },
    **{
        f"`{condition}` does not meet the guard": case(
            "fail fail pass",
            GUARDED,
            asker(condition),
            SERVER,
            A_FAILS,
            finds("condition-differs-from-guard", pointer, step="1", example=example),
            *more,
        )
        for condition, pointer, example, *more in [
            ("kappa > 1", WHEN, "kappa = 1", finds("step-omitted", SENT)),
            ("kappa >= 0", WHEN, "kappa = 0"),
            (None, SENT, "kappa = 0"),
        ]
    },
    "a second connection beyond the guard": case(
        "fail fail pass",
        GUARDED,
        asker("kappa > 0", "kappa == 0"),
        SERVER,
        A_FAILS,
        finds("condition-differs-from-guard", "/connections/1/emit_condition"),
    ),
    "an unknown condition": case(
        "pending pending pending",
        GUARDED,
        asker("it rains"),
        SERVER,
        finds("unknown-predicate", WHEN),
        reason="cannot be compared",
    ),
    "an unknown guard with the same condition": case(
        "pending pending pending",
        talk("1: a>b Ask ? it rains", REPLY),
        asker("it rains"),
        ANSWERER,
        finds("unknown-predicate", WHEN),
        finds("unknown-predicate", "/global_type/0/guard"),
    ),
    "two guarded steps have a connection each": case(
        "pending pass", talk("1: a>b Ask ? x > 0", "2: a>b Ask ? x < 0"), asker("x < 0", "x > 0")
    ),
    "two guarded steps cannot share one": case(
        "fail fail",
        talk("1: a>b Ask ? x > 0", "2: a>b Ask ? x < 0"),
        asker("x < 0"),
        A_FAILS,
        finds("emit-without-connection", "/loop_id", step="1"),
    ),
    "an unguarded step beside a guarded one": case(
        "pending pass",
        talk(ASK, "2: a>b Ask after 1 ? x > 0"),
        party("a", "p !Ask>b", ("q !Ask>b", {"when": "x > 0"})),
    ),
    "an unguarded step does not excuse a guarded one": case(
        "fail fail",
        talk(ASK, "2: a>b Ask after 1 ? x > 0"),
        asker(None),
        A_FAILS,
        finds("condition-differs-from-guard", SENT, step="2"),
    ),
    "a condition can omit an emit": case(
        "fail fail pass",
        PING,
        asker("kappa > 0"),
        SERVER,
        A_FAILS,
        finds("step-omitted", SENT, "start p q", step="1", example="kappa = 0"),
    ),
    "which is a warning if nobody waits for it": case(
        "pass pass pass",
        talk(ASK),
        party("a", ("p !Ask>b", {"when": "kappa > 0"})),
        with_source(party("b", "p ?Ask"), "external"),
        finds("emit-may-be-omitted", WHEN, example="kappa = 0"),
    ),
    "a loop waits for a step that does not happen": case(
        "fail pass fail",
        GUARDED,
        asker("kappa > 0"),
        ANSWERER,
        B_FAILS,
        left(1, "start", example="kappa = 0", runs={"t.a": ["start", "p", "q"], "t.b": ["start"]}),
    ),
    "it may do so with a timeout": case(
        "pass pass pass",
        GUARDED,
        asker("kappa > 0"),
        party("b", ("p ?Ask", {"timeout_ms": 50}), "q !Reply>a"),
    ),
    "a linear step is left over": case(
        "fail pass fail",
        talk("1: a>b Order"),
        party("a", "p !Order>b"),
        party("b", "r:route > p x", "p ?Order >", "x"),
        B_FAILS,
        finds("step-left-over", "/loop_id", "start r x", step="1"),
    ),
    "an affine one may be": case(
        "pass pass pass",
        talk(ASK),
        party("a", "p !Ask>b"),
        party("b", "r:route > p x", "p ?Ask >", "x"),
    ),
    "a branch can omit an emit": case(
        "fail fail pass",
        PING,
        party("a", "r:route > p x", "p !Ask>b", "q ?Reply >", "x"),
        SERVER,
        A_FAILS,
        finds("step-omitted", SENT, "start r x"),
    ),
    "a branch can omit a reply": case(
        "pending pass",
        GUARDED,
        server("b", "p:route ?Ask > q x", "q !Reply>a >", "x >"),
        finds("emit-may-be-omitted", SENT, "p x"),
    ),
    "a fork omits nothing": case(
        "pending pass", talk(ASK), party("a", "f > p x", "p & !Ask>b > j", "x & > j", "j")
    ),
    # runs
    "a run takes a message twice": case(
        "fail pass fail",
        PING,
        ASKER,
        party("b", "p ?Ask", "q !Reply>a", "r ?Ask"),
        B_FAILS,
        finds("expect-taken-twice", "/phases/3/inputs/tokens/0", "start p q", step="1"),
    ),
    "an entry takes it in a cycle": case(
        "fail fail",
        talk(ASK),
        party("b", "p:retrieve ?Ask > p x", "x"),
        B_FAILS,
        finds("expect-taken-twice", "/phases/1/inputs/tokens/0", "start p"),
    ),
    "one taker on each branch": case(
        "pending pass", talk(ASK), party("b", "r:route > p q", "p ?Ask >", "q ?Ask")
    ),
    "alternatives bring one message": case(
        "fail fail",
        talk("1: a>b Ask ? x > 0", "2: a>b Ask ? x <= 0"),
        party("b", "p ?Ask", "q ?Ask"),
        B_FAILS,
        finds("expect-taken-twice", "/phases/2/inputs/tokens/0"),
    ),
    "a taker for another choreography does not count": case(
        "pending pending pass",
        talk(ASK),
        talk("1: c>b Ask", name="x"),
        party("b", "p ?Ask", "q ?Ask"),
    ),
    "a taker for another loop does not count": case(
        "pending pass", talk(ASK), with_source(party("b", "p ?Ask", "q ?Ask"), "loop:t.z")
    ),
    "a taker that another loop can feed does not count": case(
        "pending pass skipped", talk(ASK), party("b", "p ?Ask", "q ?Ask"), party("z", "p !Ask>b")
    ),
    "a taker for any loop is the last resort": case(
        "pending pass", PING, with_source(ANSWERER, "loop:t.z")
    ),
    "a taker for the peer counts": case(
        "fail fail",
        talk(ASK),
        with_source(party("b", "p ?Ask", "q ?Ask"), "loop:t.a"),
        B_FAILS,
        finds("expect-taken-twice", "/phases/2/inputs/tokens/0"),
    ),
    "a reply before its request": case(
        "fail pass fail",
        PING,
        ASKER,
        party("b", "q !Reply>a", "x", "p ?Ask"),
        B_FAILS,
        finds("emit-before-expect", SENT, "start q", step="2", earlier="1"),
    ),
    "a degraded reply before its request": case(
        "fail fail",
        PING,
        degraded(
            "b",
            "q:retrieve",
            "x",
            phase("p", source=f"signal:{token('Ask')}"),
            connections=[send("q", token("Reply"), "t.a")],
        ),
        B_FAILS,
        finds("emit-before-expect", SENT, "q"),
    ),
    "a reply without its request": case(
        "fail fail",
        PING,
        party("b", "r:route > p q", "p ?Ask", "q !Reply>a"),
        B_FAILS,
        finds("emit-before-expect", SENT, "start r q"),
    ),
    "a reply beside its request": case(
        "fail fail",
        talk("1: b>a Ask", "2: a>b Reply after 1", "3: b>a Note after 2"),
        party("b", "s !Ask>a", "f > p q", "p & ?Reply >", "q & !Note>a"),
        B_FAILS,
        finds("emit-before-expect", "/connections/1/token", "start s f q"),
    ),
    "a reply after the join": case(
        "pending pass", PING, party("b", "f > p x", "p & ?Ask > q", "x & > q", "q !Reply>a")
    ),
    "one reply for either request": case(
        "pending pass",
        talk(
            "1: a>b Yes ? x > 0", "2: a>b No ? x <= 0", "3: b>a Ack after 1", "4: b>a Ack after 2"
        ),
        party("b", by_x("r:route > y n"), "y ?Yes > q", "n ?No > q", "q !Ack>a"),
    ),
    "phases take turns": case(
        "pass pass pass",
        TWICE,
        party("a", "p !Ask>b", "q ?Reply", "r !Ask>b", "s ?Reply"),
        party("b", "p ?Ask !Reply>a", "r ?Ask", "s !Reply>a"),
    ),
    "a phase out of turn": case(
        "fail fail",
        TWICE,
        party("a", "p !Ask>b", "r !Ask>b", "q ?Reply", "s ?Reply"),
        A_FAILS,
        finds("emit-before-expect", "/connections/1/token", step="3", earlier="2"),
    ),
    "a reply to two messages after the first": case(
        "fail fail",
        talk("1: b>a Vote", "2: c>a Vote", "3: a>b Go after 1 2"),
        party("a", "p ?Vote", "q !Go>b", "r ?Vote"),
        A_FAILS,
        finds("emit-before-expect", SENT, "start p q"),
    ),
    "a reply to one of two messages may have had the other": case(
        "fail fail",
        talk("1: b>a Vote", "2: c>a Vote", "3: a>b Go after 2"),
        party("a", "p ?Vote", "q !Go>b", "r ?Vote"),
        A_FAILS,
        finds("emit-before-expect", SENT, "start p q"),
    ),
    "unless the first names its sender": case(
        "pending pass",
        talk("1: b>a Vote", "2: c>a Vote", "3: a>b Go after 2"),
        with_source(party("a", "p ?Vote", "q !Go>b", "r ?Vote"), "loop:t.c"),
    ),
    "a second round that no run has": case(
        "pass pass pass", TWICE, ASKER, ANSWERER, finds("emit-may-be-omitted", SENT, step="3")
    ),
    # waits
    "two loops wait for each other": case(
        "fail fail fail",
        PING,
        party("a", "q ?Reply", "p !Ask>b"),
        ANSWERER,
        A_FAILS,
        B_FAILS,
        waits(
            1,
            step="1",
            cycle=[
                "t.a in `q` waits for t.v1.Reply from t.b",
                "t.b in `p` waits for t.v1.Ask from t.a",
            ],
        ),
        waits(1, step="2"),
    ),
    "three loops wait in a ring, with no after": case(
        "fail fail fail fail",
        talk(ASK, "2: b>c Go", "3: c>a Stop"),
        party("a", "p ?Stop !Ask>b"),
        party("b", "p ?Ask !Go>c"),
        party("c", "p ?Go !Stop>a"),
        *(finds("participant-fails", f"/participants/{index}") for index in range(3)),
        *[waits(1)] * 3,
    ),
    "a loop waits against the order of the steps": case(
        "fail fail fail fail",
        talk(ASK, "2: b>c Go after 1", "3: c>a Stop after 2"),
        party("a", "p ?Stop", "q !Ask>b"),
        server("b", "p ?Ask !Go>c"),
        server("c", "p ?Go !Stop>a"),
        *(finds("participant-fails", f"/participants/{index}") for index in range(3)),
        waits(1, step="1"),
        waits(0, step="2"),
        waits(0, step="3"),
    ),
    "a loop sends in the wrong order": case(
        "fail fail",
        talk(ASK, "2: a>c Go after 1"),
        party("a", "p !Go>c", "q !Ask>b"),
        A_FAILS,
        finds("sends-out-of-order", SENT, "start p", step="2", earlier="1"),
    ),
    "a wait for a missing peer's step that may not happen": case(
        "fail fail",
        talk(ASK, "2: b>a Reply after 1 ? kappa > 2"),
        ASKER,
        A_FAILS,
        left(2, example="kappa = 0"),
    ),
    "loops that branch on one shared name keep in step": case(
        "pass pass pass",
        talk("1: a>b Ask ? x > 0", "2: b>a Reply after 1", "3: a>b Go ? x <= 0"),
        party(
            "a",
            by_x("r:route > p g"),
            ("p !Ask>b", {"when": "x > 0"}),
            "q ?Reply >",
            ("g !Go>b", {"when": "x <= 0"}),
        ),
        party("b", by_x("r:route > p g"), "p ?Ask !Reply>a >", "g ?Go"),
    ),
    "a retry does not make a loop wait": case(
        "fail fail",
        PING,
        party("a", "p !Ask>b", "q:route ?Reply > p x", "x"),
        A_FAILS,
        finds("expect-taken-twice", "/phases/2/inputs/tokens/0"),
    ),
    "two phases take from two senders": case(
        "pass pass pass pass",
        talk("1: b>a Vote", "2: a>c Ask after 1", "3: c>a Vote after 2"),
        party("a", "p ?Vote", "q !Ask>c", "r ?Vote"),
        party("b", "p !Vote>a"),
        server("c", "p ?Ask !Vote>a"),
    ),
    "a wait of its own, with the peer missing": case(
        "pending pending", talk(ASK, "2: b>a Reply"), ANSWERER, reason="could form a cycle"
    ),
}
