"""Near misses: each case turns on a single condition of a rule."""

from ...builders import phase, send
from ..loop.case import finds
from .builders import inline, parallel, party, server, step, talk, token
from .case import case
from .form_cases import ASK, REPLY, at, faulty
from .participant_cases import (
    A_FAILS,
    ANSWERER,
    ASKER,
    B_FAILS,
    GUARDED,
    PING,
    SENT,
    asker,
    by_x,
    degraded,
    left,
    with_source,
)

MAYBE_REPLY = talk(ASK, "2: b>a Reply after 1 ? x > 0")
IF_X = {"when": "x > 0"}
AT_R = party("a", ("p !Ask>b", {"to_phase": "r"}), "q ?Reply")
HEARS = {"source": f"signal:{token('Ask')}"}
REPLIES = {"connections": [send("q", token("Reply"), "t.a")]}
IDLE_A = party("a", "p")
UNSENT = finds("emit-without-connection", "/loop_id")


def again(index, **witness):
    return finds("expect-taken-twice", f"/phases/{index}/inputs/tokens/0", **witness)


def sourced(manifest, *loops):
    """Its phases take from these loops, in order."""
    for index, name in enumerate(loops, 1):
        manifest = with_source(manifest, f"loop:t.{name}", index)
    return manifest


FORM = {
    "a cycle that comes after a later one": faulty(
        "1: a>b Ask after 1 2",
        "2: a>b Go after 2",
        finds("after-cycle", at(0, "after/0"), cycle=["1", "1"]),
        finds("after-cycle", at(1, "after/0"), cycle=["2", "2"]),
    ),
    "the nearest token is suggested": faulty(
        step(ASK) | {"token": "OutcomeSignl"},
        finds(
            "unknown-token",
            at(0, "token"),
            help="the nearest is OutcomeSignal; a vendor token is named like acme.v1.TicketClosed",
        ),
    ),
    "a race shows the other step, and where both happen": faulty(
        "1: a>b Ask ? kappa > 2",
        "2: a>b Ask",
        finds("racing-steps", at(1), example="kappa = 3", related=[f"the other step {at(0)}"]),
    ),
    "a step may be written before the one that it follows": case(
        "pending", talk("2: a>b Ask after 1", ASK)
    ),
    "an order within a parallel shows the earlier step": faulty(
        parallel(ASK, REPLY),
        finds(
            "ordered-parallel",
            at(0, "parallel/1/step"),
            related=[f"the earlier step {at(0, 'parallel/0/step')}"],
        ),
    ),
    "a conflict shows the first version": case(
        "pending pending",
        talk(ASK),
        talk(ASK, description="Again."),
        finds(
            "conflicting-versions",
            "/choreography_id",
            related=["first defined here /choreography_id"],
        ),
    ),
    "only the highest version is followed into a cycle": case(
        "fail fail fail pending",
        talk(inline(1, "x"), inline(2, "talk"), among="a b"),
        talk(inline(1, "talk"), inline(2, "y"), name="x", among="a b"),
        talk(inline(1, "talk"), name="y", among="a b", version="0.1.0"),
        talk(ASK, name="y"),
        *(
            finds("inlining-cycle", at(i, "choreography"), cycle=["t.talk", "t.x"])
            for i in (0, 0, 1)
        ),
    ),
}
BINDING = {
    "a misshapen choreography binds nobody": case(
        "fail pending", talk(ASK, "2: b>b Go"), IDLE_A, finds("self-send", at(1, "to"))
    ),
    "nor does one with a part missing": case(
        "pending pending",
        talk(ASK, inline(2, "x")),
        IDLE_A,
        finds("unknown-choreography", at(1, "choreography")),
    ),
    "a part of a misshapen whole binds by itself": case(
        "fail fail fail",
        talk(inline(1, "x"), "2: b>b Go", among="a b"),
        talk(ASK, name="x"),
        *(IDLE_A, A_FAILS, UNSENT, finds("self-send", at(1, "to"))),
    ),
    "and so does a part of an older whole": case(
        "skipped pending fail fail",
        talk(inline(1, "x"), among="a b", version="0.1.0"),
        talk("1: c>d Go"),
        talk(ASK, name="x"),
        *(IDLE_A, A_FAILS, UNSENT),
    ),
    "a loop that only an older version lists": case(
        "skipped pending skipped", talk(ASK, version="0.1.0"), talk("1: c>d Go"), IDLE_A
    ),
    "an older version's steps excuse no connection": case(
        "pass skipped pass pass",
        *(talk(ASK), PING | {"version": "0.1.0"}, ASKER, ANSWERER),
        finds("connection-without-step", SENT),
    ),
    "a participant may send to itself, and to outsiders": case(
        "pending pass", talk(ASK), party("a", "p !Ask>b !Note>z !Go>a", "q ?Go")
    ),
    "one token may go both ways": case(
        "pending pass", talk(ASK, "2: b>a Ask after 1"), party("a", "p !Ask>b", "q ?Ask")
    ),
    "an unknown condition may be the guard's": case(
        "pending pending",
        talk(ASK, "2: a>b Ask after 1 ? x > 0"),
        asker(None, "it rains"),
        finds("unknown-predicate", "/connections/1/emit_condition"),
    ),
    "`to_phase` names a phase of the receiver, not of the sender": case(
        "pass pass pass",
        PING,
        party("a", ("p !Ask>b", {"to_phase": "p"}), "q ?Reply"),
        ANSWERER,
    ),
    "and one that it has": case(
        "fail pass fail",
        *(PING, AT_R, party("b", "q !Reply>a"), B_FAILS),
        finds("expect-without-phase", "/loop_id"),
        finds("unknown-target-phase", "/connections/0/to_phase"),
    ),
    "a phase that takes something else from the sender": case(
        "fail fail",
        *(talk(ASK), sourced(party("b", "p ?Go"), "a"), B_FAILS),
        finds("expect-without-phase", "/loop_id"),
    ),
    "a sender that is at hand cannot yet name a phase": case(
        "fail fail fail",
        *(talk(ASK), IDLE_A, degraded("b", "p:retrieve", "q"), A_FAILS, B_FAILS, UNSENT),
        finds("expect-without-phase", "/loop_id"),
    ),
}
RUNS = {
    "another token at the same phase brings no second message": case(
        "fail fail",
        *(talk(ASK, "2: a>b Go after 1"), party("b", "p ?Ask ?Go", "q ?Ask"), B_FAILS),
        again(2, related=[f"the step {at(0)}"]),
    ),
    "nor does one of another choreography": case(
        "fail pending fail",
        *(talk(ASK), talk("1: c>b Go", name="x"), party("b", "p ?Ask ?Go", "q ?Ask")),
        *(B_FAILS, again(2)),
    ),
    "nor does a sender that has a phase of its own": case(
        "fail fail",
        talk(ASK, "2: c>b Ask"),
        *(sourced(party("b", "p ?Ask", "q ?Ask", "r ?Ask"), *"aac"), B_FAILS, again(2)),
    ),
    "even in another choreography": case(
        "fail pending fail",
        *(talk(ASK), talk("1: c>b Ask", name="x")),
        *(sourced(party("b", "p ?Ask", "q ?Ask", "r ?Ask"), *"aac"), B_FAILS, again(2)),
    ),
    "a phase that only listens takes nothing": case(
        "pending pass",
        talk(ASK),
        degraded("b", phase("p:retrieve", **HEARS), phase("q", **HEARS)),
    ),
    "a reply need not wait for a step that never goes with it": case(
        "pending pass",
        talk("1: a>b Yes ? x > 0", "2: a>b No ? x <= 0", "3: b>a Ack after 1 2 ? x <= 0"),
        party("b", by_x("r:route > y n"), "n ?No", ("q !Ack>a >", {"when": "x <= 0"}), "y ?Yes"),
    ),
    "an entry can receive": case("pending pass", PING, party("b", "p:retrieve ?Ask", "q !Reply>a")),
    "an entry can send, in a cycle": case(
        "fail fail",
        *(PING, party("a", "p:retrieve !Ask>b", "q:route ?Reply > p x", "x"), A_FAILS, again(2)),
    ),
    "a reply with a condition may be on a run with no request": case(
        "pending pass",
        MAYBE_REPLY,
        party("b", by_x("r:route > p q"), "p ?Ask", ("q !Reply>a", IF_X), "z"),
    ),
    "in a fork too": case(
        "pending pass",
        MAYBE_REPLY,
        party("b", "f > r x", by_x("r:route & > p q"), "p ?Ask", ("q !Reply>a >", IF_X), "x &"),
    ),
    "one reply after either of two steps": case(
        "pending pass",
        talk("1: a>b Yes ? x > 0", "2: a>b No ? x <= 0", "3: b>a Ack after 1 2"),
        party("b", by_x("r:route > y n"), "y ?Yes > q", "n ?No > q", "q !Ack>a"),
    ),
    "an earlier fork excuses no reply without its request": case(
        "fail fail",
        PING,
        party("b", "f > x y", "x & > r", "y & > r", "r:route > p q", "p ?Ask", "q !Go>z !Reply>a"),
        B_FAILS,
        finds(
            "emit-before-expect",
            "/connections/1/token",
            related=[f"this step {at(1)}", f"comes after this one {at(0)}"],
        ),
    ),
    "an early reply is shown where both steps happen": case(
        "fail fail",
        talk("1: a>b Ask", "2: b>a Reply after 1 ? kappa > 1"),
        party("b", ("q !Reply>a", {"when": "kappa > 1"}), "p ?Ask"),
        B_FAILS,
        finds("emit-before-expect", SENT, example="kappa = 2"),
    ),
    "a run with no request owes no reply": case(
        "pending pass", GUARDED, server("b", "p ?Ask", "q !Reply>a")
    ),
    "nor does one that has had only a part of it": case(
        "pending pass",
        talk(ASK, "2: a>b Go after 1 ? x > 0", "3: b>a Reply after 2"),
        party("b", by_x("p:route ?Ask > g z"), "g ?Go", "q !Reply>a >", "z"),
    ),
    "a message is received where it is aimed": case(
        "fail pass fail",
        *(
            PING,
            AT_R,
            party("b", "p ?Ask", "q !Reply>a", "r ?Ask"),
            B_FAILS,
            finds("wait-never-answered", "/phases/1/inputs/tokens/0"),
        ),
        finds("emit-before-expect", SENT),
    ),
    "in a degraded loop too": case(
        "fail pass fail",
        *(PING, AT_R, degraded("b", phase("p:retrieve", **HEARS), "q", "r", **REPLIES), B_FAILS),
        finds("emit-before-expect", SENT),
    ),
}
WAITS = {
    "a wait that is in no cycle is no deadlock": case(
        "fail pass fail",
        talk("1: a>b Ask ? x > 0"),
        party("a", ("p !Ask>b", IF_X)),
        party("b", "p ?Ask"),
        B_FAILS,
        left(1),
    ),
    "phases that may send in either order": case(
        "fail fail",
        talk("1: a>b Ask ? x > 0", "2: a>c Go after 1 ? x > 0"),
        party("a", "r:route > p q", ("p !Ask>b > q z", IF_X), ("q !Go>c > p z", IF_X), "z"),
        A_FAILS,
        finds("sends-out-of-order", "/connections/1/token", "start r q"),
    ),
    "the branches of a fork do not wait for each other": case(
        "pending pass",
        talk(ASK, "2: b>a Reply"),
        party("a", "f > p q", "p & !Ask>b >", "q & ?Reply"),
    ),
    "a wait against the order, with the peer missing": case(
        "pending pending",
        talk("1: a>b Go", REPLY, "3: a>b Ask after 2"),
        party("b", "p ?Go ?Ask", "q !Reply>a"),
        reason="could form a cycle",
    ),
    "messages on one route are the steps in their order": case(
        "pending pass",
        talk("2: b>a Vote", "1: b>a Vote after 2", "3: a>b Go after 1"),
        party("a", "p ?Vote", "r ?Vote", "q !Go>b"),
    ),
}
CASES = FORM | BINDING | RUNS | WAITS
