"""Near misses: each case turns on a single condition of a rule."""

from ...builders import AFFINE, loop, phase, send
from .case import case, finds
from .declaration_cases import SENDER, cadence, claiming, nested, receiver, sender
from .graph_cases import KAPPA, OPAQUE, branching
from .token_cases import EMITTED, MAYBE, NOTE, START, K, arm, effects, forked, sent, taker

BRANCH = "/phases/1/refinements/branch_predicate"
SLOW = 70_000
GRAPH = {
    "`inputs.from` adds no edge where successors are listed": case(
        loop("a:retrieve > b", "b > a", phase("x >", source="phase:a"), closure="b a"),
        finds("unreachable-phase", "/phases/2/id"),
    ),
    "a route with successors does not fall through": case(
        loop("a:retrieve > r", "r:route > c", "x > c", "c >"),
        finds("unreachable-phase", "/phases/2/id"),
    ),
    "a first phase with a predecessor is no entry": case(
        loop("p > b", "a:retrieve > p", "b > a", closure="b a"), runs="a · p · b"
    ),
    "an outside output ends no run where successors are listed": case(
        loop(phase("a:retrieve > b", out="external"), "b >"), runs="a · b"
    ),
    "a restart is an edge, and only an edge restarts": case(
        loop("a:retrieve > y", "y:consolidate > z", "z > a"),
        graph={"edges": (("a", "y"), ("y", "z")), "restarts": (("z", "a"),)},
    ),
    "only a route may go back to retrieve": case(
        loop("a:retrieve > b", "b > c", "c > a", closure="b a"),
        finds("stuck-cycle", "/phases/0/id", cycle=["a", "b", "c"]),
    ),
    "a route that does not go back to retrieve": case(
        loop("a:retrieve > r", "r:route > b", "b > r"),
        finds("stuck-cycle", "/phases/1/id", run="a r"),
    ),
    "one trap after another": case(
        loop("a:retrieve > b", "b > b c", "c > c"),
        finds("stuck-cycle", "/phases/1/id", cycle=["b"]),
        finds("stuck-cycle", "/phases/2/id", cycle=["c"]),
    ),
    "a route that ends the run needs no case for κ": case(
        loop(phase("a:retrieve > b", kappa="> 0"), phase("b > r", kappa="> 0"), "r:route >"),
        T19="pass",
    ),
    "a gap names only the route's successors": case(
        loop(phase("a:retrieve > r", kappa="< 9"), "r:route > b", phase("b >", kappa="> 0")),
        finds("kappa-not-covered", "/phases/1/id", predicates=["> 0"]),
    ),
    "branching on a token that another phase takes": case(
        loop(
            phase("a:retrieve > r b", emits=AFFINE),
            phase("r:route >", branch="stats.merged > 0"),
            taker("b >", AFFINE),
        ),
        finds("unknown-branch-field", BRANCH, fields=[]),
    ),
    "branching on a field of a token that is not taken": case(
        loop(START, phase("b:route > c", branch="routing"), taker("c >")),
        finds("unknown-branch-field", BRANCH),
    ),
    "branching outside an open field": case(
        branching("colour.shade", AFFINE), finds("unknown-branch-field", BRANCH)
    ),
    "branching on a known field beside a token with no schema": case(
        loop(
            "a:retrieve > r",
            phase("r:route > b", source="external", takes=f"{K} {NOTE}", branch="routing"),
            "b >",
        ),
        OPAQUE,
        T19="pass",
    ),
    "a contradiction is shown where it first arises": case(
        loop(phase("a:retrieve > b", kappa="> 1"), phase("b >", kappa="== 0")),
        finds("contradictory-kappa", KAPPA.format(1)),
    ),
}
TOKENS = {
    "a retrieve in mid-run does not start without the token": case(
        loop(phase("a:custom > q", emits=K), taker("q:retrieve > b"), "b >"), T18="pass"
    ),
    "emitted before a fork as well as in it": case(
        loop(
            phase("a:retrieve > f", emits=AFFINE),
            "f > b c",
            arm("b >", emits=AFFINE),
            arm("c >", takes=AFFINE),
        )
    ),
    "emitted by a fork as well as in it": case(
        loop(
            phase("a:retrieve > b c", emits=AFFINE),
            arm("b >", emits=AFFINE),
            arm("c >", takes=AFFINE),
        )
    ),
    "a branch that is the join waits for its sibling": case(
        loop("a:retrieve > b c", arm("b > c", emits=K), arm("c >", takes=K))
    ),
    "a branch goes on after its use": case(
        forked(arm("b > x"), taker("x > y"), "y > z", arm("c > z"), "z >")
    ),
    "one branch takes the token while another emits a new one": case(
        forked(arm("b > z", takes=K), arm("c > z", emits=K), "z >")
        | {"connections": [send("c", K)]}
    ),
    "a fork within a fork that never runs": case(
        loop("a:retrieve >", "f > b c", arm("b > c d"), arm("c >"), arm("d >"), closure="a a"),
        *(finds("unreachable-phase", f"/phases/{index}/id") for index in range(1, 5)),
        T16="pass",
    ),
    "a phase that never runs loses nothing, and sends nothing twice": case(
        loop(
            "a:retrieve > b",
            phase("x >", emits=f"{K} {AFFINE}"),
            "b >",
            connections=[send("x", AFFINE, name=name) for name in "cd"],
        ),
        finds("unreachable-phase", "/phases/1/id"),
    ),
    "a split after the first use": case(
        loop(START, taker("b > c d"), taker("c >"), taker("d >")),
        finds("linear-token-overused", EMITTED, run="a b c"),
    ),
    "a split whose takers lead to each other": case(
        loop(START, "b > c d", taker("c > d"), taker("d > c z"), "z >"),
        finds("linear-token-overused", EMITTED, run="a b"),
    ),
    "a split of which one way adds a newer token": case(
        loop(
            phase("a:retrieve > c d", emits=AFFINE),
            phase("c > e", emits=AFFINE),
            taker("d >", AFFINE),
            taker("e >", AFFINE),
        ),
        finds("affine-token-overused", EMITTED),
    ),
    "possibly emitted, and always emitted again": case(
        loop(phase("a:retrieve > b", may_emit=K), phase("b > c", emits=K), taker("c >")),
        finds("linear-token-lost", "/phases/1/outputs/tokens/0", run="b c"),
    ),
    "possibly emitted after its only taker": case(
        loop(taker("a:retrieve > b", source=f"signal:{K}"), phase("b >", may_emit=K)),
        finds("linear-token-lost", "/phases/1/effects/may_emit/0"),
    ),
    "two phases, each with exclusive connections": case(
        loop(
            phase("a:retrieve > b", may_emit=K),
            phase("b >", may_emit=K),
            connections=[
                send(emitter, K, when=f"{field} {test}", name=f"c{number}")
                for number, (emitter, field, test) in enumerate(
                    [
                        ("a", "kappa", "> 0"),
                        ("a", "kappa", "<= 0"),
                        ("b", "scc_count", "> 0"),
                        ("b", "scc_count", "<= 0"),
                    ]
                )
            ],
        ),
        T16="pass",
    ),
    "rival connections with nothing to send": case(
        loop(connections=[send("b", K, name="c"), send("b", K, when="at night", name="d")]),
        *(finds("connection-token-not-emitted", f"/connections/{i}/token") for i in range(2)),
        finds("unknown-predicate", "/connections/1/emit_condition"),
        T16="pass",
    ),
    "both rival connections are shown": case(
        sent(None, None),
        finds(
            "linear-token-overused",
            MAYBE,
            related=[f"sent here /connections/{index}/token" for index in range(2)],
        ),
    ),
    "doubt about an affine token leaves linear ones be": case(
        sent(None, "at night", token=AFFINE),
        finds("unknown-predicate", "/connections/1/emit_condition"),
        T16="pass",
    ),
    "only a signal cadence brings a token": case(
        effects(takes=K) | {"cadence": {"type": "manual", "params": {"token": K}}},
        finds("token-not-provided", "/phases/1/inputs/tokens/0"),
    ),
    "a token that is sent to another phase": case(
        loop(taker("a:retrieve > b", AFFINE), taker("b >", AFFINE), name="acme.other"),
        sender(to_phase="a"),
        finds("affine-token-overused", "/phases/0/inputs/tokens/0"),
    ),
    "a token that is sent to a loop which emits its own": case(
        receiver(taker("a:retrieve > b", AFFINE), phase("b >", emits=AFFINE)),
        sender(),
        finds("token-not-provided", "/phases/0/inputs/tokens/0"),
    ),
    "a version does not feed an older one": case(
        effects(takes=AFFINE),
        loop(*SENDER, version="2.0.0", connections=[send("b", AFFINE, "acme.main")]),
        finds("token-not-provided", "/phases/1/inputs/tokens/0"),
        finds("target-rejects-token", "/connections/0/token"),
    ),
    "a near operation is suggested": case(
        effects(calls="policy.check_polic"),
        finds("unknown-operation", "/phases/1/effects/calls/0", nearest="check_policy"),
    ),
    "a linear token that blocks on overflow": case(sent(None, overflow_policy="block")),
    "the wait ends at the first taker": case(
        loop(START, taker("b > c", latency=SLOW), taker("c >")),
        finds("linear-token-overused", EMITTED),
    ),
    "the wait goes on when a second token joins the queue": case(
        loop(START, "b:route > c z", phase("c > z", emits=K, latency=SLOW), taker("z >")),
        finds("latency-exceeds-ttl", EMITTED),
        finds("linear-token-lost", "/phases/2/outputs/tokens/0"),
    ),
    "slow only where nothing takes the token": case(
        loop(
            "a:retrieve > b",
            phase("b:route > c d", may_emit=K),
            taker("c >"),
            phase("d >", latency=SLOW),
        )
    ),
    "too slow, whatever the order of the list": case(
        loop(START, taker("z >"), phase("c > z", latency=SLOW), "b > c", closure="z a"),
        finds("latency-exceeds-ttl", EMITTED, run="a b c z"),
    ),
    "too slow within a cycle that has an inner one": case(
        loop(START, "b > h", phase("h > q", latency=SLOW), "q:route > b h z", taker("z >")),
        finds("latency-exceeds-ttl", EMITTED, run="a b h q z"),
    ),
    "a negative latency hides no slow run": case(
        loop(START, phase("b > z", latency=SLOW), taker("z >", latency=-SLOW)),
        finds("latency-exceeds-ttl", EMITTED),
        finds("latency-not-positive", "/phases/2/refinements/latency_ms_max"),
    ),
}
DECLARATIONS = {
    "a claim passes as declared": case(
        loop(invariants=claiming("append_only_audit")), reasons={"T07": "as declared"}
    ),
    "the first use of a repeated id is shown": case(
        loop("a:retrieve", "b", "a", connections=[send("b", AFFINE)] * 2),
        finds("duplicate-phase-id", "/phases/2/id", related=["first used here /phases/0/id"]),
        finds(
            "duplicate-connection-id",
            "/connections/1/id",
            related=["first used here /connections/0/id"],
        ),
    ),
    "an empty target is not a missing loop": case(
        sender(""), receiver(), finds("empty-target-loop", "/connections/0/to_loop")
    ),
    "an older version may name a loop that is gone": case(
        sender("acme.gone"), loop(version="2.0.0"), receiver()
    ),
    "two copies of a loop are one loop alone": case(sender("acme.gone"), sender("acme.gone")),
    "a degraded phase that listens to a loop": case(
        sender(to_phase="b"), receiver("a:retrieve", phase("b", source="loop:acme.main"))
    ),
    "a degraded phase that listens to the outside": case(
        sender(to_phase="b"), receiver("a:retrieve", phase("b", source="external"))
    ),
    "a degraded loop need not name what it is sent": case(sender(), receiver("a:retrieve", "b")),
    "a phase that accepts one token of two": case(
        loop(
            "a:retrieve > b",
            phase("b >", emits=f"{AFFINE} {K}"),
            connections=[send("b", each, name=each, to_phase="b") for each in (AFFINE, K)],
        ),
        receiver("a:retrieve > b", taker("b >", AFFINE)),
        finds("linear-token-never-taken", "/connections/1/token", token=K),
    ),
    "a chain that hangs from a nesting cycle": case(
        nested("a.a", "a.b", wait="fire_forget"),
        nested("a.b", "a.a", "a.c"),
        nested("a.c", "a.d"),
        nested("a.d"),
        finds("nesting-cycle", "/nesting/inner_loops/0/loop_id", through=["a.b"]),
    ),
    "two families": case(
        nested("a.a", "a.b"), nested("a.b", parent="a.a"), nested("a.c", "a.d"), nested("a.d")
    ),
    "its own inner loop, under a parent": case(
        nested("a.a", "a.a", parent="a.z"),
        finds("loop-nested-in-itself", "/nesting/inner_loops/0/loop_id"),
    ),
    "a parameter of another cadence": case(cadence("manual", interval=True)),
}
CASES = GRAPH | TOKENS | DECLARATIONS
