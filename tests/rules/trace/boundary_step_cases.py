"""Near misses of T09 and T21: each case turns on a single condition of a rule."""

from ...builders import SLOTS, loop, phase
from .case import case, cloudevent, event, finds, trace
from .fidelity_cases import BYPASS, CHAIN, FORK, NESTED, OPEN_FORK, V1, failing, forked, parallel

CUT = {"partial": True}
OTHER = loop(name="acme.other")


def retried(most):
    return {"on_failure": "retry", "max_retries": most}


CASES = {
    "a wrong start leaves nothing open": case(
        CHAIN, trace("b c"), finds("illegal-start", 0), pending=[]
    ),
    "an untimed trace is complete beside a clock that starts at 0": case(
        CHAIN, trace("a b c", time=5), trace("a", name="u"), finds("run-unfinished", 3)
    ),
    "a manifest with no graph judges no step": case(
        loop("a:retrieve > nowhere", "b"),
        trace("b a a"),
        finds("unknown-phase", -1),
        summary={"traces": (0, 0, 1, 0)},
    ),
    "a phase recovers by its own policy": case(
        loop(
            phase("a:retrieve > b", on_failure="retry"), "b > c", phase("c > a", on_failure="skip")
        ),
        trace("a b! c"),
        trace("a b! b c", name="u"),
        finds("illegal-step", 2, allowed=["a"]),
        finds("illegal-step", 5, allowed=["a"]),
    ),
    "another version's edges and entries are no excuse": case(
        CHAIN,
        loop("a:retrieve > c", "b:retrieve > c", "c > a", version="2.0.0"),
        trace("a c b c", version="1.0.0"),
        trace("a c", name="u"),
        finds("illegal-step", 1),
        finds("illegal-step", 2),
    ),
    "a repeat after success is no retry": case(
        failing("retry", max_retries=0), trace("a b b c"), finds("illegal-step", 2), T09="pending"
    ),
    "another phase after a failure is no retry": case(
        loop("a:retrieve > b", "b > c", phase("c > a", **retried(0))),
        trace("a b! c"),
        finds("illegal-step", 2),
        T09="pending",
    ),
    "each phase has its own limit": case(
        loop(
            phase("a:retrieve > b", **retried(1)),
            phase("b > c", **retried(2)),
            phase("c > a", **retried(1)),
        ),
        trace("a b! b! b c! c! c"),
        finds("illegal-step", 6),
        finds("too-many-retries", 6, related=["the limit /phases/2/max_retries"]),
    ),
    "a last retry that succeeds ends nothing": case(
        failing("retry", max_retries=1), trace("a b! b"), finds("run-unfinished", 2, allowed=["c"])
    ),
    "retries beside a null substrate": case(
        failing("retry", max_retries=1) | {"substrates": SLOTS | {"time": None}},
        trace("a b! b c"),
        T09="pass",
    ),
    "retries on two branches at once": case(
        loop("f:retrieve > x y", *(parallel(f"{p} > j", **retried(1)) for p in "xy"), "j > f"),
        trace("f x! y! x y j"),
        T09="pass",
    ),
    "a failed fork opens nothing": case(
        loop(
            phase("f:retrieve > x y", **retried(1)), parallel("x > j"), parallel("y > j"), "j > f"
        ),
        trace("f! f x y j"),
        T21="pass",
    ),
    "a branch goes on after its sibling has failed": case(FORK, trace("f y! x"), T21="pass"),
    "a branch that is due a retry is not done": case(
        forked(**retried(1)), trace("f x! y j"), finds("branch-left-out", 3, allowed=["x"])
    ),
    "nor is one whose last phase is": case(
        loop("f:retrieve > x y", parallel("x > j"), parallel("y > j", **retried(1)), "j > f"),
        trace("f x y! j"),
        finds("branch-left-out", 3, branch="y"),
    ),
    "each fork has its own loose ends": case(
        OPEN_FORK, trace("f y x"), trace("f y", name="u"), finds("run-unfinished", 4)
    ),
    "each branch that is left out has its own next steps": case(
        FORK,
        trace("f x f y j"),
        finds("branch-left-out", 2, branch="x", allowed=["x2"]),
        finds("branch-left-out", 2, branch="y", allowed=["y"]),
        finds("branch-left-out", 4, branch="x", allowed=["x"]),
    ),
    "only a branch can lead out of its fork": case(
        loop("f:retrieve > x y", parallel("x >"), parallel("y >"), "z > z f", closure="z f"),
        trace("f x y z"),
        finds("illegal-step", 3),
    ),
    "a branch that has ended the run does not object": case(
        loop(
            "f:retrieve > x y", parallel("x:consolidate > j"), parallel("y > j k"), "j > k", "k >"
        ),
        trace("f x y k"),
        T21="pass",
    ),
    "a log that starts in a fork is not taken as cut": case(
        FORK, trace("y x2 j"), finds("illegal-start", 0)
    ),
    "a cut log is judged again from the join": case(
        BYPASS,
        trace("y j j"),
        trace("y j a x x j", name="u"),
        trace("a x x j", name="v"),
        finds("illegal-step", 2),
        finds("illegal-step", 7),
        finds("illegal-step", 11),
        options=CUT,
    ),
    "a step outside a nested fork is still judged": case(
        NESTED, trace("f x y q p j j"), finds("illegal-step", 6)
    ),
    "and so is one within a nested fork": case(
        loop(
            *("f:retrieve > x y", parallel("x > p q"), parallel("p > j", **retried(1))),
            *(parallel("q > j"), parallel("y > q"), "j > f"),
        ),
        trace("f x p! p y q j"),
        T09="pass",
        T21="pass",
    ),
    "a nested fork with no events": case(
        NESTED,
        OTHER,
        trace("a b", loop="acme.other"),
        T02="pending",
        summary={"reasons": "the input has no event of it", "phases": [], "edges": []},
    ),
    "a failure exercises no edge": case(
        V1, trace("a! b"), finds("illegal-step", 1), summary={"edges": ["a b", "b a"]}
    ),
    "a trace that deviates is not open too": case(
        CHAIN,
        trace("a b a", at=0),
        finds("illegal-step", 2),
        summary={"traces": (0, 1, 0, 0), "loop_traces": [(0, 1, 0, 0)]},
    ),
    "a trace deviates if any of its loops does": case(
        CHAIN,
        OTHER,
        trace("b c", loop="acme.main", at=0),
        trace("a", loop="acme.other", at=0),
        trace("a b c", name="u", loop="acme.main", at=0),
        finds("illegal-start", 0),
        summary={"traces": (1, 1, 0, 0), "loop_traces": [(1, 1, 0, 0), (1, 0, 0, 1)]},
    ),
    "even if none has a manifest": case(
        trace(event("a", takes="TopologyContext#k TopologyContext#k"), loop="acme.main"),
        trace(event("a", emits="TopologyContext#j"), loop="acme.other"),
        finds("events-without-manifest", 0, help="pass one with --manifests"),
        finds("events-without-manifest", 1),
        finds("token-duplicated", 0),
        summary={"traces": (0, 1, 0, 0), "loop_traces": [(0, 1, 0, 0), (0, 0, 1, 0)]},
    ),
    "each trace of a missing version is named once": case(
        CHAIN,
        trace("a b", version="7.0.0"),
        trace("a", name="u", version="7.0.0"),
        trace("a b c", name="v"),
        finds("version-without-manifest", 0),
        finds("version-without-manifest", 2),
    ),
    "a signal need not name a loop": case(
        CHAIN, OTHER, [cloudevent("ConsolidationEvent", "k", "https://example.org/feed")]
    ),
}
