"""Near misses of T01–T11 and T23: each case turns on a single condition of a rule."""

from ...builders import loop, nests, phase
from .case import case, cloudevent, event, finds, token, trace
from .invariant_cases import (
    EFFECTS,
    FORKED_OUTER,
    INNER,
    INNER_LOOP,
    MAIN,
    NOTE,
    PLAIN,
    RESULT,
    STABLE,
    K,
    around,
    asks,
    decides,
    inner,
    kappa,
    note,
    outer,
    quorum,
    routed,
    single,
)

ROUTES = {"invariants": {"kappa_routing": True}}
QUORUM = {"invariants": {"quorum_before_commit": True}}
UNWAITED = nests(INNER, trigger="phase:r", wait="fire_forget")
SKIPPED = finds("deliberation-skipped", 3)


def context(value, token_id=""):
    return [token(K + token_id, max_kappa=value)]


def result(confidence, at, trace_id="t"):
    data = {"verdict": "yes", "confidence": confidence}
    return [cloudevent(RESULT, f"k{at}", at=at, traceid=trace_id, data=data)]


DELIBERATION = {
    "the κ that a use states outranks its emission's": case(
        routed(), trace(event("a", emits=context(2)), event("r", takes=context(0)), "c"), T05="pass"
    ),
    "κ binds only a route": case(
        loop("a:retrieve > r d", "r:route > c", "d:learn > c", "c > a", **ROUTES),
        trace(event("a", emits=context(2)), event("d", takes=K), "c"),
        trace(event("a", emits=context(2)), "d c", name="u", at=0),
        T05="pending",
    ),
    "nor one that failed": case(
        loop("a:retrieve > r", phase("r:route > c", on_failure="skip"), "c > a", **ROUTES),
        trace(event("a", emits=context(2)), event("r!", takes=context(2)), "c", at=0),
        trace(event("a", emits=context(2)), "r! c", name="u", at=0),
        T05="pending",
    ),
    "a route that names its token is held to that one": case(
        routed(),
        trace(
            event("a", emits=context(0, "#1") + context(2, "#2")),
            *(event("r", takes=f"{K}#1"), "c"),
            at=0,
        ),
        T05="pass",
    ),
    "another custom phase is no deliberation": case(
        routed("d:custom > c"), trace(*kappa(1), "d c"), SKIPPED
    ),
    "nor is a phase that runs when κ is 0": case(
        routed(phase("d:learn > c", kappa="< 5")), trace(*kappa(1), "d c"), SKIPPED
    ),
    "nor is the act itself": case(
        routed(phase("d > c", kappa="> 0")),
        trace(*kappa(1), "d c"),
        finds("deliberation-skipped", 2, related=["routed here /1"]),
    ),
    "only the first act after the route is blamed": case(
        loop("e > a", "a:retrieve > r", "r:route > c", "c > g", "g > e", **ROUTES),
        trace("e", *kappa(1), "c g"),
        SKIPPED,
    ),
    "the next run comes too late": case(
        routed(), trace(*kappa(1), "c a r c"), finds("deliberation-skipped", 2)
    ),
    "an inner loop that ran before the route, and after the act": case(
        routed(nesting=UNWAITED),
        INNER_LOOP,
        trace(*kappa(1), "c", *map(event, "arc", (30, 31, 32)), loop=MAIN, at=10),
        inner("x y", at=2),
        inner("x y", at=20),
        finds("deliberation-skipped", 2),
    ),
    "a loop that is not nested does not deliberate for it": case(
        routed(),
        INNER_LOOP,
        trace(*kappa(1), event("c", 9), loop=MAIN, at=0),
        inner("x y", at=2),
        finds("deliberation-skipped", 2),
    ),
    "an edge from a final phase to an entry begins no run": case(
        routed("d:consolidate > q", "q:retrieve > c"),
        trace(*kappa(1), "d q c"),
        finds("deliberation-skipped", 4),
    ),
    "nor does one from a failure that is skipped": case(
        routed(phase("d:learn > q", on_failure="skip"), "q:retrieve > c"),
        trace(*kappa(1), "d! q c"),
        finds("deliberation-skipped", 4),
    ),
    "nor does the retry of an entry": case(
        routed("d:learn > q", phase("q:retrieve > c", on_failure="retry")),
        trace(*kappa(1), "d q! q c"),
        finds("deliberation-skipped", 5),
    ),
    "nor does an entry where none may come": case(
        routed(),
        trace(*kappa(1), "a r c"),
        finds("illegal-step", 2),
        finds("deliberation-skipped", 4),
    ),
    "nor does a step to what is no entry": case(
        routed("d:consolidate >"),
        trace(*kappa(1), "d c"),
        trace(*kappa(1, "j"), "d! c", name="u"),
        trace("a r c", name="v"),
        *(finds("illegal-step", index) for index in (3, 7)),
        *(finds("deliberation-skipped", index) for index in (3, 7)),
    ),
    "an act before the result": case(
        loop("a:retrieve > e", "e > d", "d:learn > c", "c > a", **QUORUM),
        trace("a e", *decides(0.9)),
        finds("acted-without-quorum", 1, related=["claimed here /invariants/quorum_before_commit"]),
    ),
    "signals that are weak, late or of another trace": case(
        quorum(),
        trace(asks(), event("c", 9), at=0),
        result(0.5, 3) + result(0.9, 4, "u") + result(0.9, 10),
        finds("acted-without-quorum", 1),
    ),
    "a run's own weak result outranks a signal": case(
        quorum(),
        trace(event("a", 0), decides(0.1)[0], decides(0.1)[1] | event("c", 9), at=0),
        result(0.9, 5),
        finds("acted-without-quorum", 2),
    ),
    "one confident result is enough": case(
        loop("a:retrieve > d", "d:learn > d c", "c > a", **QUORUM),
        trace(
            *("a", decides(None, "1")[0], decides(0.9, "2")[0]),
            event("c", takes=f"{RESULT}#1 {RESULT}#2"),
        ),
        T06="pass",
        pending=[],
    ),
}
NESTING = {
    "a trigger that failed waits for nothing": case(
        outer(),
        INNER_LOOP,
        trace(event("a!", 0), event("a", 1.5), event("b", 9), loop=MAIN),
        inner("x y"),
    ),
    "a loop does not wait for itself": case(loop(nesting=nests(MAIN)), around(0, 1), T04="pending"),
    "a wait with no start or no end is not judged": case(
        outer(),
        INNER_LOOP,
        trace(event("a", seq=1), event("b", 1, seq=2), loop=MAIN),
        inner("x y", at=2),
        trace(event("a", 0, seq=1), event("b", seq=2), loop=MAIN, name="u"),
        trace("x y", loop=INNER, at=2, name="u"),
        T04="pending",
    ),
    "an earlier wait is judged too": case(
        outer(),
        INNER_LOOP,
        around(0, 1, 10, 15),
        inner("x y", at=2),
        inner("x y", at=11),
        finds("inner-loop-not-awaited", 1, related=["triggered here /0"]),
    ),
    "a fork that triggers moves on with each branch": case(
        outer("until_done", "a:retrieve > p q", *(phase(f"{p} >", parallel=True) for p in "pq")),
        INNER_LOOP,
        trace("a p q", loop=MAIN, at=0),
        inner("x y", at=5),
        finds("inner-loop-not-awaited", 1),
        finds("inner-loop-not-awaited", 2),
    ),
    "an earlier join does not wait for a later trigger": case(
        FORKED_OUTER,
        INNER_LOOP,
        trace(*map(event, "fasjfasj", (0, 1, 2, 3, 10, 11, 12, 20)), loop=MAIN),
        inner("x y", at=13),
        T04="pass",
    ),
    "a signal ends no inner run": case(
        outer(),
        INNER_LOOP,
        around(0, 5),
        inner("x"),
        [cloudevent(NOTE, "k", INNER, 3, traceid="t")],
        finds("inner-loop-not-awaited", 1),
    ),
    "signals alone cannot show its end": case(
        outer(),
        INNER_LOOP,
        around(0, 5),
        [cloudevent(NOTE, "k", INNER, 3, traceid="t")],
        T04="pending",
    ),
    "an inner run that is due a retry has not ended": case(
        outer(),
        loop(phase("x:retrieve > y", on_failure="retry", max_retries=1), "y > x", name=INNER),
        around(0, 5),
        inner("x!"),
        finds("inner-loop-not-awaited", 1),
    ),
    "one statement of stability is enough": case(
        outer("until_stable"),
        INNER_LOOP,
        around(0, 5),
        inner(event("x", emits=NOTE), event("y", emits=note(**STABLE))),
        T04="pass",
        pending=[],
    ),
}
OTHERS = {
    "a phase with no effects is no evidence": case(
        EFFECTS, trace("a b", event("c", calls="", emits="")), T23="pending"
    ),
    "another phase's effects and limits do not count": case(
        EFFECTS,
        trace(
            event("a", calls="memory.store_edge mcp://prism/x"),
            *(event("b", duration_ms=99, emits=NOTE), "c"),
        ),
        *[finds("undeclared-call", 0, related=["declared here /phases/0/effects"])] * 2,
        finds("undeclared-emission", 1, related=["declared here /phases/1/effects"]),
    ),
    "a payload with no schema is no evidence": case(
        PLAIN,
        trace(event("a", emits=[token("acme.v1.Note", size=1)]), "b"),
        options={"tokens": {"tokens": {"acme.v1.Note": {"linearity": "affine"}}}},
        T01="pending",
        T08="pending",
    ),
    "only a phase's own promise binds it": case(
        loop(phase("a:retrieve > b", emits=NOTE), "b > a", invariants={"phase_atomicity": True}),
        trace(event("a", emits=NOTE), event("b", emits="")),
        T02="pass",
    ),
    "a deterministic phase need not be idempotent": case(
        single(refinements={"deterministic": True}),
        trace(*(event("a", signature="s", output_hash=each) for each in "12")),
        T03="pending",
    ),
    "only the idempotent phase's outputs are compared": case(
        loop(phase("a:retrieve > b", refinements={"idempotent": True}), "b > a"),
        trace(*(event(p, signature="s", output_hash=str(n)) for n, p in enumerate("abab"))),
        finds("idempotent-output-differs", 2, related=["the first output /0"]),
    ),
    "idempotent by its refinement alone": case(
        single(refinements={"idempotent": True}),
        trace(event("a", signature="s", output_hash="1")),
        T03="pass",
    ),
    "the first use of an id is shown": case(
        single(),
        trace(*(event("a", event_id=1, emits=note("k", **STABLE, n=n)) for n in range(3))),
        *(finds("event-id-reused", n, related=["first used here /0"]) for n in (1, 2)),
        *(finds("token-id-reused", n, related=["first used here /0"]) for n in (1, 2)),
    ),
    "a required workspace is shown by events": case(
        PLAIN | {"workspace_scope": "required"},
        trace("a b", workspace_id="w"),
        T10="pass",
    ),
    "a trace's home is where it began": case(
        single(),
        trace(*(event("a", workspace_id=each) for each in "wvu")),
        *(
            finds("trace-crosses-workspaces", n, home="w", related=["it began here /0"])
            for n in (1, 2)
        ),
    ),
}
CASES = DELIBERATION | NESTING | OTHERS
