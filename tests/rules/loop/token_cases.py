"""T16–T18, and the lints on tokens and effects."""

from ...builders import AFFINE, LINEAR, SLOTS, loop, nests, phase, send
from .case import case, finds

K = LINEAR
EMITTED = "/phases/0/outputs/tokens/0"
MAYBE = "/phases/0/effects/may_emit/0"
NOTE = "acme.v1.Note"
START = phase("a:retrieve > b", emits=K)


def registry(**fields):
    return {"tokens": {NOTE: fields}}


def taker(spec, token=K, **fields):
    return phase(spec, takes=token, **fields)


def arm(spec, **fields):
    return phase(spec, parallel=True, **fields)


def twice(token):
    return loop(phase("a:retrieve > b", emits=token), taker("b > c", token), taker("c >", token))


def sent(*conditions, token=K, **fields):
    connections = [
        send("a", token, when=w, name=f"c{i}", **fields) for i, w in enumerate(conditions)
    ]
    return loop(phase("a:retrieve > b", may_emit=token), "b >", connections=connections)


def forked(*phases, kind="retrieve"):
    return loop(phase(f"a:{kind} > b c", emits=K), *phases)


def slow(*latencies):
    first, second = latencies
    middle = phase("b:route > c d", latency=first), phase("c > z", latency=second), "d > z"
    return loop(START, *middle, taker("z >", latency=50_000))


def effects(**fields):
    return loop("a:retrieve > b", phase("b >", **fields))


CASES = {
    "used once": case(loop(START, "b > c", taker("c >")), T16="pass", T18="pass"),
    "two consumers": case(twice(K), finds("linear-token-overused", EMITTED, run="a b c", token=K)),
    "two consumers with a phase between": case(
        loop(START, taker("b > x"), "x > c", taker("c >")),
        finds("linear-token-overused", EMITTED, run="a b x c"),
    ),
    "a taker on a cycle": case(
        loop(START, taker("b > b c"), "c >"), finds("linear-token-overused", EMITTED, run="a b b")
    ),
    "taken and emitted again": case(loop(START, taker("b > c", emits=K), taker("c >")), T16="pass"),
    "a taker on each branch of a route": case(
        loop(START, "b:route > c d", taker("c >"), taker("d >")), T16="pass"
    ),
    "a taker on each branch of a split": case(
        loop(START, "b > c x", "x > d", taker("c >"), taker("d >")),
        finds("linear-token-overused", EMITTED, run="a b"),
    ),
    "a split that meets again before the taker": case(
        loop(START, "b > c d", "c > d", taker("d >")), T16="pass"
    ),
    "lost on one branch": case(
        loop(START, "b:route > c d", taker("c > z"), "d > z", "z > a"),
        finds("linear-token-lost", EMITTED, run="a b d z", token=K),
    ),
    "of two tokens and one taker, the later is lost": case(
        loop(START, phase("b > c", emits=K), taker("c >")),
        finds("linear-token-lost", "/phases/1/outputs/tokens/0", run="b c"),
    ),
    "a second token on one branch": case(
        loop(START, "b:route > c d", phase("c > d", emits=K), taker("d >")),
        finds("linear-token-lost", "/phases/2/outputs/tokens/0", run="c d"),
    ),
    "not carried over a restart": case(
        loop(taker("a:retrieve > b", source=f"signal:{K}"), phase("b > a", emits=K)),
        finds("linear-token-lost", "/phases/1/outputs/tokens/0", run="b"),
    ),
    "carried over by a connection to the loop itself": case(
        loop(
            taker("a:retrieve > b"),
            phase("b > a", emits=K),
            connections=[send("b", K, "acme.main")],
        ),
        T16="pass",
        T18="pass",
    ),
    "possibly emitted, before the choice of whether to take it": case(
        loop(phase("a:retrieve > b", may_emit=K), "b:route > c d", taker("c >"), "d >"),
        finds("linear-token-lost", MAYBE, run="a b d"),
        finds("token-not-provided", "/phases/2/inputs/tokens/0", run="a b c"),
    ),
    "possibly emitted, and never taken": case(
        loop(phase("a:retrieve > b", may_emit=K), "b >"),
        finds("linear-token-lost", MAYBE, run="a b"),
    ),
    "emitted into a trap": case(
        loop(START, "b > b"),
        finds("linear-token-lost", EMITTED, run="a"),
        finds("stuck-cycle", "/phases/1/id"),
    ),
    "sent and taken": case(
        loop(START, "b > c", taker("c >"), connections=[send("a", K)]),
        finds("linear-token-overused", EMITTED, run="a b c"),
    ),
    "sent, while another arrives": case(
        loop(START, taker("b >", source=f"signal:{K}"), connections=[send("a", K)]), T16="pass"
    ),
    "sent to an inner loop": case(
        loop(phase("a:retrieve > b", emits="DeliberationRequest"), "b >", nesting=nests("acme.x")),
        T16="pass",
    ),
    "sent under overlapping conditions": case(
        sent("kappa > 0", "kappa < 2"),
        finds("linear-token-overused", MAYBE, run="a", example="kappa = 1"),
    ),
    "sent under exclusive conditions": case(sent("kappa > 0", "kappa < 1"), T16="pass"),
    "sent under an unknown condition": case(
        sent("kappa > 0", "at night"),
        finds("unknown-predicate", "/connections/1/emit_condition"),
        T16="pending",
        T17="pass",
    ),
    "affine, unused": case(loop(phase("a:retrieve > b", emits=AFFINE), "b >"), T17="pass"),
    "affine, used twice": case(
        twice(AFFINE), finds("affine-token-overused", EMITTED, run="a b c"), T16="pass"
    ),
    "affine, sent twice": case(
        sent(None, None, token=AFFINE), finds("affine-token-overused", MAYBE, example="every value")
    ),
    "affine, perhaps sent twice": case(
        sent(None, "at night", token=AFFINE),
        finds("unknown-predicate", "/connections/1/emit_condition"),
        T17="pending",
    ),
    "relevant, used twice": case(twice(NOTE), registry(linearity="relevant"), T16="pass"),
    "relevant, unused": case(
        loop(phase("a:retrieve > b", emits=NOTE), "b >"),
        registry(linearity="relevant"),
        finds("relevant-token-lost", EMITTED, run="a b"),
    ),
    "unrestricted": case(twice(NOTE), registry(linearity="unrestricted"), T16="pass", T17="pass"),
    "unregistered counts as linear": case(
        twice(NOTE), finds("unregistered-token", EMITTED), finds("linear-token-overused", EMITTED)
    ),
    "unregistered, only taken": case(
        effects(takes=NOTE, source="external"),
        finds("unregistered-token", "/phases/1/inputs/tokens/0"),
    ),
    "unregistered, only sent": case(
        loop("a:retrieve", "b", connections=[send("b", NOTE)]),
        finds("unregistered-token", "/connections/0/token"),
    ),
    "a use on any branch of a fork counts": case(
        forked(arm("b > x"), taker("x > z"), arm("c > z"), "z >"), T16="pass"
    ),
    "a use that a fork's branch can go around": case(
        forked(arm("b:route > x y"), taker("x > z"), "y > z", arm("c > z"), "z >"),
        finds("linear-token-lost", EMITTED, run="a b y c z"),
    ),
    "a fork's branch that can end before its use": case(
        forked(arm("b:consolidate > x"), taker("x > z"), arm("c > z"), "z >"),
        finds("linear-token-lost", EMITTED, run="a b c z"),
    ),
    "a fork's branch that takes one token and adds another": case(
        forked(arm("b > x", emits=K), taker("x > z"), arm("c > z"), "z >"),
        finds("linear-token-lost", "/phases/1/outputs/tokens/0"),
    ),
    "uses on a fork's branches add up, even after a route": case(
        loop(START, "b:route > c d", arm("c > z", takes=K), arm("d > z", takes=K), "z >"),
        finds("linear-token-overused", EMITTED, run="a b c d"),
    ),
    "not a fork unless every branch is parallel": case(
        forked(arm("b > z", takes=K), "c > z", "z >"),
        finds("linear-token-lost", EMITTED, run="a c z"),
    ),
    "a route with one serial successor is still a choice": case(
        loop(START, "b:route > c d e", arm("c >", takes=K), arm("d >", takes=K), taker("e >"))
    ),
    "an emission on any branch of a fork counts": case(
        loop("a:retrieve > b c", arm("b > z", emits=K), arm("c > y"), "y > z", taker("z >")),
        T18="pass",
    ),
    "a join and a branch that it retries wait for each other": case(
        loop(
            "a:retrieve > b c", arm("b > j", emits=K), arm("c > j"), taker("j:route > b z"), "z >"
        ),
        finds("branches-deadlock", "/phases/1/id", run="a c", other="j"),
    ),
    "retrying the end of one branch": case(
        loop(
            "a:retrieve > b c",
            arm("b > x"),
            "x > y",
            phase("y > j", emits=K),
            arm("c > j"),
            taker("j:route > x z"),
            "z >",
        ),
        finds("branches-deadlock", "/phases/5/id"),
    ),
    "retrying a whole fork, whatever the order of the list": case(
        loop(
            "a:retrieve > f",
            taker("j:route > f z", NOTE),
            "f > b c",
            arm("b > j", emits=NOTE),
            arm("c > j"),
            "z >",
        ),
        registry(linearity="relevant"),
    ),
    "a sibling branch may run first": case(
        loop("a:retrieve > b c", arm("b > z", emits=AFFINE), arm("c > z", takes=AFFINE), "z >"),
        finds("token-not-provided", "/phases/2/inputs/tokens/0", run="a c"),
    ),
    "a fork within a fork": case(
        forked(arm("b > x y"), arm("x > z"), arm("y > z"), arm("c > z"), "z >"),
        finds("linear-token-lost", EMITTED),
        T17="pass",
        T18="pass",
        runs="a · (b · (x ∥ y) ∥ c) · z",
    ),
    "one fork after another": case(
        forked(arm("b > m"), arm("c > m"), "m > x y", arm("x > z"), arm("y > z"), taker("z >")),
        T16="pass",
    ),
    "taken before it is emitted": case(
        loop("a:retrieve > r", "r:route > b c", phase("b > c", emits=K), taker("c >")),
        finds("token-not-provided", "/phases/3/inputs/tokens/0", run="a r c"),
    ),
    "taken on the way from a second entry": case(
        loop(START, phase("x > b", source="external"), taker("b >")),
        finds("token-not-provided", "/phases/2/inputs/tokens/0", run="x b"),
    ),
    "taken on the way from the closure's target": case(
        loop("a:retrieve > b", taker("b > a")),
        finds("token-not-provided", "/phases/1/inputs/tokens/0", run="a b"),
    ),
    "arrives from a loop": case(effects(takes=K, source="loop:acme.other"), T18="pass"),
    "arrives from outside": case(effects(takes=K, source="external"), T18="pass"),
    "does not arrive from outside if the loop emits it": case(
        loop(taker("a:retrieve > b", AFFINE, source="external"), phase("b >", emits=AFFINE)),
        finds("token-not-provided", "/phases/0/inputs/tokens/0", run="a"),
    ),
    "arrives with the cadence": case(
        effects(takes=K)
        | {
            "cadence": {
                "type": "cross_loop_signal",
                "params": {"from_loop": "a.b", "from_phase": "c", "token": K},
            }
        },
        T18="pass",
    ),
    "arrives by a connection": case(
        effects(takes=K), sent(None, to="acme.main") | {"loop_id": "acme.other"}, T18="pass"
    ),
    "missing substrates": case(
        effects(slots="time memory", calls="policy.check_policy")
        | {"substrates": SLOTS | {"policy": None}},
        finds("substrate-not-provided", "/phases/1/inputs/substrates/0", slot="time"),
        finds("substrate-not-provided", "/phases/1/effects/calls/0", slot="policy"),
    ),
    "operations that change nothing": case(
        effects(
            calls="memory.retrieve_context memory.topology_analyze policy.check_policy "
            "policy.compute_effective audit.query_by_trace auth.permission_check "
            "auth.agent_lifecycle time.at_timescale time.forecast"
        )
        | {"substrates": SLOTS | {"time": "clock://a"}}
    ),
    "undeclared mutations": case(
        effects(
            calls="memory.store_node memory.store_edge memory.learn_from_outcome "
            "memory.consolidate audit.append_event"
        ),
        *(finds("undeclared-mutation", f"/phases/1/effects/calls/{n}") for n in range(5)),
    ),
    "declared mutation": case(effects(calls="memory.store_node", mutates="memory.store_node")),
    "a connection with nothing to send": case(
        loop(connections=[send("b", K)]),
        finds("connection-token-not-emitted", "/connections/0/token"),
    ),
    "other operations": case(
        effects(calls="memory.store_nod transport.send")
        | {"substrates": SLOTS | {"transport": "x"}},
        finds("unknown-operation", "/phases/1/effects/calls/0", nearest="store_node"),
        finds("unknown-operation", "/phases/1/effects/calls/1"),
    ),
    "a retrieve that writes": case(
        loop(phase("a:retrieve > b", mutates="audit.append_event memory.store_node"), "b >"),
        finds("read-phase-mutates", "/phases/0/effects/mutates/1"),
    ),
    "deterministic but external": case(
        effects(external="mcp://x", refinements={"deterministic": True}),
        finds("deterministic-with-external-effects", "/phases/1/refinements/deterministic"),
    ),
    "external and not deterministic": case(
        effects(external="mcp://x", refinements={"deterministic": False})
    ),
    "lossy delivery": case(
        sent(None, delivery="at_most_once", overflow_policy="drop_oldest"),
        finds("linear-token-at-most-once", "/connections/0/delivery"),
        finds("linear-token-dropped-on-overflow", "/connections/0/overflow_policy"),
    ),
    "lossy delivery of an affine token": case(
        sent(None, token=AFFINE, delivery="at_most_once", overflow_policy="drop_oldest")
    ),
    "always emitted, not always sent": case(
        loop(START, "b >", connections=[send("a", K, when="kappa > 0")]),
        finds("linear-token-not-always-sent", "/connections/0/emit_condition", example="kappa = 0"),
    ),
    "sent whenever its phase runs": case(
        loop(
            START | {"refinements": {"requires_kappa": "> 1"}},
            "b >",
            connections=[send("a", K, when="kappa > 0")],
        )
    ),
    "too slow on one branch": case(
        slow(30_000, 30_001), finds("latency-exceeds-ttl", EMITTED, run="a b c z", wait_ms=60_001)
    ),
    "too slow past a phase with no bound": case(
        loop(START, "b > c", phase("c > z", latency=70_000), taker("z >")),
        finds("latency-exceeds-ttl", EMITTED, run="a b c z"),
    ),
    "too slow to add up": case(slow(1.7e308, 1.7e308), finds("latency-exceeds-ttl", EMITTED)),
    "just in time": case(slow(30_000, 30_000)),
    "a retry cycle is timed once": case(
        loop(START, phase("b:route > b z", latency=40_000), taker("z >", latency=40_000))
    ),
}
