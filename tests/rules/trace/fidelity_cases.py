"""T21, T09, and what an audit says about subjects and coverage."""

from ...builders import loop, phase, without
from .case import START, case, cloudevent, event, finds, trace

CHAIN = loop("a:retrieve > b", "b > c", "c > a")
CHOICE = loop("a:retrieve > b", "b:route > c d", "c > e", "d > e", "e > a")
LATER = {"as_of": START + 7200}


def failing(policy, **fields):
    rules = {"on_failure": policy} if policy else {}
    return loop("a:retrieve > b", phase("b > c", **rules, **fields), "c > a")


def parallel(spec, **fields):
    return phase(spec, parallel=True, **fields)


def forked(**fields):
    return loop(
        "f:retrieve > x y", parallel("x > x2", **fields), "x2 > j", parallel("y > j"), "j > f"
    )


FORK = forked()
OPEN_FORK = loop("f:retrieve > x y", parallel("x:consolidate > f"), parallel("y:consolidate > f"))
BYPASS = loop("a:route > f x", "f:consolidate > x y", parallel("x > j"), parallel("y > j"), "j > a")
NESTED = loop(
    *("f:retrieve > x y", parallel("x > p q"), parallel("p > j"), parallel("q > j")),
    *(parallel("y > j"), "j > f"),
)
V1 = loop("a:retrieve > b", "b > a")
V2 = loop("a:retrieve > c", "c > a", "n:retrieve > c", closure="c a", version="1.10.0")

CASES = {
    "one run": case(
        CHAIN,
        trace("a b c"),
        T21="pass",
        T14="skipped",
        T20="skipped",
        T22="pending",
        summary={"traces": (1, 0, 0, 0), "phases": [], "edges": ["c a"]},
    ),
    "runs in a row": case(
        CHOICE, trace("a b c e a b c e"), summary={"phases": ["d"], "edges": ["b d", "d e"]}
    ),
    "any entry follows a final phase": case(
        loop("a:retrieve > b", "b >", "n:retrieve > b", closure="b a"), trace("a b n b a b")
    ),
    "a v0.1 loop has its inferred graph": case(
        loop("a:retrieve", "b", "c"),
        trace("a b c"),
        trace("a c", name="u"),
        finds("illegal-step", 4, "a c", trace_id="u", previous="a", allowed=["b"]),
        T23="skipped",
        summary={"traces": (1, 1, 0, 0), "loop_traces": [(1, 1, 0, 0)]},
    ),
    "an unknown phase is reported once": case(
        CHAIN, trace("a bb c"), finds("event-of-unknown-phase", 1, "a bb", nearest="b")
    ),
    "a wrong start": case(CHAIN, trace("b c"), finds("illegal-start", 0, "b", allowed=["a"])),
    "a wrong start in a cut log": case(
        CHAIN, trace("b c"), options={"partial": True}, T21="pending", pending=["cut"]
    ),
    "a start from outside": case(
        loop("a:retrieve > b", phase("b > c", source="signal:OutcomeSignal"), "c > a"),
        trace("b c"),
        T21="pass",
    ),
    "an entry in mid-run": case(CHAIN, trace("a b a b c"), finds("illegal-step", 2, "a b a")),
    "an untimed log is complete": case(
        CHAIN, trace("a b"), finds("run-unfinished", 1, allowed=["c"]), options=LATER
    ),
    "a recent run may go on": case(
        CHAIN,
        trace("a b", at=0),
        T21="pending",
        pending=["unfinished"],
        summary={"traces": (1, 0, 0, 1)},
    ),
    "an old run may not": case(
        CHAIN, trace("a b", at=0), finds("run-unfinished", 1), options=LATER
    ),
    "now is the latest time": case(
        CHAIN,
        trace("a b", at=0),
        trace("a", name="edge", at=100),
        trace("a b c", name="u", at=108),
        finds("run-unfinished", 1),
        options={"run_timeout": "10s"},
        pending=["unfinished"],
    ),
    "an untimed end ages with its trace": case(
        CHAIN,
        trace(event("a", 0, seq=1), event("b", seq=2)),
        trace(event("a", 7000, seq=1), event("b", seq=2), name="u"),
        finds("run-unfinished", 1),
        pending=["unfinished"],
    ),
    "a phase that never said how it ended": case(CHAIN, trace("a b~ c"), pending=["never said"]),
    "an untimed trace is complete beside a timed one": case(
        CHAIN, trace("a b c", at=0), trace("a", name="u"), finds("run-unfinished", 3)
    ),
    "seq outranks time": case(
        CHAIN, trace(event("c", 0, seq=10), event("a", 5, seq=-1), event("b", 9, seq=9)), T21="pass"
    ),
    "time orders a trace in which seq has gaps": case(
        CHAIN, trace(event("c", 2, seq=1), event("a", 0), event("b", 1, seq=2)), T21="pass"
    ),
    "ties keep the order read": case(CHAIN, trace("a b c", time=START), T21="pass"),
    "half a clock orders nothing": case(
        CHAIN,
        trace(event("a"), event("b", 9), event("c", 3)),
        finds("trace-order-unclear", 0),
        T21="pass",
    ),
    "a repeat by its id is dropped": case(
        CHAIN, trace(*(event(name, event_id=name) for name in "abc"), at=0) * 2, T21="pass"
    ),
    "one time makes no repeat": case(
        CHAIN, trace(*map(event, "abbc"), time=START), finds("illegal-step", 2)
    ),
    "a bare repeat is a second visit": case(CHAIN, trace("a b b c"), finds("illegal-step", 2)),
    "running is superseded": case(CHAIN, trace("a~ a b~ b~ b c~ c"), T21="pass"),
    "running is superseded in a tie": case(
        CHAIN, trace(event("a", 0), event("a~", 0), event("b", 1), event("c", 2)), T21="pass"
    ),
    "a final phase that still runs": case(CHAIN, trace("a b c~", at=0), T21="pending"),
    "a failure ends the run": case(
        failing("abort_loop"), trace("a b! a b c a b!"), T21="pass", T09="pending"
    ),
    "a rollback is a failure": case(
        failing(None),
        trace("a", event("b", status="rolled_back"), "c"),
        finds("illegal-step", 2, allowed=["a"]),
    ),
    "skip allows a successor": case(failing("skip"), trace("a b! c"), T21="pass"),
    "skip allows no retry": case(failing("skip"), trace("a b! b c"), finds("illegal-step", 2)),
    "skip ends nothing": case(failing("skip"), trace("a b!"), finds("run-unfinished", 1)),
    "retries within the limit, run by run": case(
        failing("retry", max_retries=2),
        trace("a b! b! b c a b! b! b! a b! b c"),
        T21="pass",
        T09="pass",
    ),
    "one retry too many": case(
        failing("retry", max_retries=1),
        trace("a b! b! b c"),
        finds("illegal-step", 3, "a b b b", allowed=["a"]),
        finds("too-many-retries", 3, max_retries=1),
    ),
    "no retry at all": case(
        failing("retry", max_retries=0),
        trace("a b! b c"),
        finds("illegal-step", 2),
        finds("too-many-retries", 2),
    ),
    "a retry is due": case(
        failing("retry", max_retries=1),
        trace("a b! c"),
        trace("a b!", name="u"),
        finds("illegal-step", 2, allowed=["b"]),
        finds("run-unfinished", 4, allowed=["b"]),
    ),
    "retries without a limit": case(failing("retry"), trace("a b! b! b! b c a b!"), T21="pass"),
    "a fork in any interleaving": case(
        FORK,
        trace("f x x2 y j f y x x2 j f x y x2 j"),
        T21="pass",
        summary={"edges": []},
    ),
    "edges that interleaving hides": case(FORK, trace("f x y x2 j"), summary={"edges": ["j f"]}),
    "a branch left out": case(
        FORK, trace("f x x2 j"), finds("branch-left-out", 3, "f x x2 j", branch="y", allowed=["y"])
    ),
    "a branch left unfinished": case(
        FORK, trace("f x y j"), finds("branch-left-out", 3, branch="x", fork="f", allowed=["x2"])
    ),
    "a branch out of order": case(
        FORK, trace("f x x2 y y j"), finds("illegal-step", 4, previous="y", allowed=["j"])
    ),
    "a join left out": case(FORK, trace("f x y x2 f x x2 y j"), finds("illegal-step", 4)),
    "an unknown phase closes no fork": case(
        FORK,
        trace("f x q y x2 j f x x2 y q j"),
        finds("event-of-unknown-phase", 2),
        finds("event-of-unknown-phase", 10),
    ),
    "a trace that ends in a fork": case(
        FORK, trace("f y x"), finds("run-unfinished", 2, allowed=["x2"])
    ),
    "a retry on a branch": case(
        forked(on_failure="retry", max_retries=1), trace("f x! y x x2 j"), T21="pass", T09="pass"
    ),
    "too many retries on a branch": case(
        forked(on_failure="retry", max_retries=1),
        trace("f x! x! y x x2 j"),
        finds("illegal-step", 4),
        finds("too-many-retries", 4),
    ),
    "a failed branch ends the run": case(FORK, trace("f x! y f y x!"), T21="pass"),
    "a failed branch has no join": case(
        FORK, trace("f x! y j"), finds("illegal-step", 3, previous="x")
    ),
    "branches that end the run": case(OPEN_FORK, trace("f y x f x y"), T21="pass"),
    "one of them left out": case(OPEN_FORK, trace("f y"), finds("run-unfinished", 1)),
    "no entry after them": case(
        loop("f:retrieve > x y", parallel("x >"), parallel("y >"), "z >", closure="x f"),
        trace("f x y z"),
        finds("illegal-step", 3),
    ),
    "a branch that may end, but a sibling that may not": case(
        loop("f:retrieve > x y", parallel("x:consolidate > j"), parallel("y > j"), "j > f"),
        trace("f y x f x y j"),
        finds("illegal-step", 3, previous="y"),
    ),
    "a branch that is the join": case(
        loop("f:retrieve > x j", parallel("x > j"), parallel("j > f")),
        trace("f x j f j"),
        finds("branch-left-out", 4, branch="x"),
    ),
    "a final fork may stop": case(
        loop("a:retrieve > f", "f:consolidate > x y", parallel("x >"), parallel("y >")),
        trace("a f a f x y a f"),
        T21="pass",
    ),
    "a branch's phase outside its fork": case(
        BYPASS, trace("a f y x j a x j a f a x j"), T21="pass"
    ),
    "nor does an unknown phase keep the fork open": case(
        BYPASS, trace("a f y x q j a x j"), finds("event-of-unknown-phase", 4)
    ),
    "a log cut inside a fork": case(
        FORK, trace("y x2 j f x x2 y j"), options={"partial": True}, T21="pending"
    ),
    "a fork within a fork": case(NESTED, trace("f x y q p j f y x p q j"), T21="pass"),
    "branches that meet early": case(
        loop(
            "f:retrieve > x y z",
            parallel("x > m"),
            parallel("y > m"),
            parallel("z > j"),
            "m > j",
            "j > f",
        ),
        trace("f x z y m j"),
        T21="pass",
    ),
    "a version picks its manifest, else the highest does": case(
        V1 | {"version": "1.9.0"},
        V2,
        trace("a b", version="1.9.0"),
        trace("a c", name="u"),
        T21="pass",
        summary={"loop_traces": [(1, 0, 0, 0), (1, 0, 0, 0)]},
    ),
    "a trace that names no version may fit any": case(
        V1 | {"version": "1.9.0"},
        V2,
        trace("a b"),
        trace("a c", name="u"),
        summary={"loop_traces": [(1, 0, 0, 0), (1, 0, 0, 0)]},
    ),
    "a trace that fits no version is held to the highest": case(
        V1 | {"version": "1.9.0"},
        V2,
        trace("a b b"),
        finds("event-of-unknown-phase", 1),
        finds("event-of-unknown-phase", 2),
    ),
    "a trace that names its version is held to no other": case(
        V1, V2, trace("a b", version=V2["version"]), finds("event-of-unknown-phase", 1)
    ),
    "a trace that changes version": case(
        V1, V2, trace(event("a", version="1.0.0"), event("b", version="1.0.0"), "n c"), T21="pass"
    ),
    "a version with no manifest": case(
        CHAIN,
        trace("c a", version="7.0.0"),
        trace("a b c", name="u"),
        finds("version-without-manifest", 0, version="7.0.0"),
        summary={"subjects": [("acme.main", "1.0.0"), ("acme.main", "7.0.0")]},
    ),
    "a key that looks like a trace id": case(
        CHAIN,
        [event(name, request_id="r1") for name in "abc"],
        finds(
            "trace-id-not-read", 0, help="if that names the run, pass --field trace_id=request_id"
        ),
    ),
    "that key is read once it is named": case(
        CHAIN,
        [event(name, request_id=run) for name in "abc" for run in "xy"],
        options={"fields": {"trace_id": "request_id"}},
        summary={"traces": (2, 0, 0, 0)},
    ),
    "that key beside a trace id": case(CHAIN, trace("a b c", request_id="r1"), T21="pass"),
    "a key that looks like no trace id": case(CHAIN, [event(n, user_id="u") for n in "abc"]),
    "a field that is not where it was said to be": case(
        CHAIN,
        trace("a b c", outcome="ok"),
        finds("field-not-found", 0),
        options={"fields": {"status": "outcme"}},
    ),
    "a loop with no manifest": case(
        CHAIN,
        trace("a b c", loop="acme.main"),
        trace("z", loop="acme.other"),
        finds("events-without-manifest", 3),
        summary={"traces": (1, 0, 0, 0), "loop_traces": [(1, 0, 0, 0), (0, 0, 1, 0)]},
    ),
    "no loop among several": case(
        CHAIN,
        loop(name="acme.other"),
        trace("z"),
        trace("a b c", name="u", loop="acme.main"),
        finds("events-without-manifest", 0),
        summary={"subjects": [("acme.main", "1.0.0"), ("acme.other", "1.0.0"), (None, None)]},
    ),
    "no loop and no manifest": case(trace("z"), T21="skipped", T23="skipped", T22="pending"),
    "the only loop may be named or not": case(
        CHAIN, trace("a", event("b", loop_id="acme.main"), "c"), T21="pass"
    ),
    "a signal is no phase event": case(
        CHAIN, [cloudevent("ConsolidationEvent", "k", "loop:acme.main/phase:b")], T21="pending"
    ),
    "a manifest with no graph": case(
        loop("a:retrieve > nowhere", "b"), trace("z"), finds("unknown-phase", -1), T21="skipped"
    ),
    "a manifest that its schema refuses": case(
        without(CHAIN, "cadence"),
        trace("a b c"),
        finds("schema-violation", -1),
        finds("events-without-manifest", 0),
    ),
    "what is wrong with a loop's design is left to check": case(
        loop(
            phase("a:retrieve > b", emits="TopologyContext", latency=0),
            "b > a",
            "c >",
            closure="b a",
        ),
        trace("a b"),
        T16="skipped",
        T21="pass",
    ),
}
