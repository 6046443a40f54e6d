"""T23, and the runtime side of T01–T11."""

from ...builders import loop, nests, phase
from .case import case, cloudevent, event, finds, token, trace

K, NOTE, RESULT, REQUEST = (
    "TopologyContext",
    "ConsolidationEvent",
    "DeliberationResult",
    "DeliberationRequest",
)
MAIN, INNER = "acme.main", "acme.inner"
PLAIN = loop("a:retrieve", "b")
EFFECTS = loop(
    phase("a:retrieve > b", calls="memory.retrieve_context", may_emit=NOTE, latency=50),
    phase("b > c", mutates="memory.store_edge", external="mcp://prism/* https://a.example/?"),
    "c > a",
)
PROPAGATES = {"invariants": {"trace_id_propagation": True}}
STABLE = {"convergence_status": "stable"}


def single(**fields):
    return loop(phase("a:retrieve > a", **fields), "idle >", closure="a a")


def note(token_id="", **data):
    return [token(f"{NOTE}#{token_id}" if token_id else NOTE, **data)]


def outer(wait="until_done", *phases):
    return loop(*(phases or ("a:retrieve > b", "b > a")), nesting=nests(INNER, wait=wait))


def inner(*steps, at=1):
    return trace(*steps, loop=INNER, at=at)


def around(*times):
    return trace(*map(event, "ab" * 2, times), loop=MAIN)


INNER_LOOP = loop("x:retrieve > y", "y > x", name=INNER)
FORKED_OUTER = outer(
    "until_done",
    *("f:retrieve > a s", phase("a:route > b j", parallel=True), "b > j"),
    *(phase("s > j", parallel=True), "j > f"),
)


def routed(*middle, claimed=True, **fields):
    return loop(
        *("a:retrieve > r", "r:route > d c", *(middle or ["d:learn > c"]), "c > a"),
        invariants={"kappa_routing": claimed},
        **fields,
    )


def kappa(value, token_id="k"):
    context = token(f"{K}#{token_id}", max_kappa=value)
    return event("a", emits=[context]), event("r", takes=f"{K}#{token_id}")


def quorum(claimed=True):
    return loop(
        "a:retrieve > d c", "d:learn > c", "c > a", invariants={"quorum_before_commit": claimed}
    )


def decides(confidence, token_id="r"):
    data = {} if confidence is None else {"verdict": "yes", "confidence": confidence}
    return event("d", emits=[token(f"{RESULT}#{token_id}", **data)]), event(
        "c", takes=f"{RESULT}#{token_id}"
    )


def asks(spec="a"):
    return event(spec, emits=REQUEST)


CASES = {
    "declared effects": case(
        EFFECTS,
        trace(
            event("a", calls="memory.retrieve_context", emits=NOTE, duration_ms=50),
            event("b", calls="memory.store_edge mcp://prism/a/b https://a.example/1"),
            event("c", calls="anything.at_all", emits=NOTE),
        ),
        T23="pass",
    ),
    "calls alone are evidence": case(EFFECTS, trace(event("a", calls=""), "b c"), T23="pass"),
    "emissions alone are evidence": case(
        EFFECTS, trace(event("a", emits=""), "b c"), T23="pass", T02="pass"
    ),
    "bare events are no evidence": case(
        EFFECTS,
        trace("a b c"),
        **{f"T{number:02}": "pending" for number in (1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 22, 23)},
        T07="pass",
        T12="pass",
    ),
    "an undeclared call": case(
        EFFECTS,
        [
            event("a", calls="memory.store_node"),
            event("b", calls="mcp://prism https://a.example/12"),
            event("c"),
        ],
        finds("undeclared-call", 0, call="memory.store_node"),
        finds("undeclared-call", 1, call="https://a.example/12"),
        finds("undeclared-call", 1, call="mcp://prism"),
    ),
    "an undeclared emission": case(
        EFFECTS,
        trace("a", event("b", emits=NOTE), "c"),
        finds("undeclared-emission", 1, token=NOTE),
    ),
    "a slow phase": case(
        EFFECTS,
        trace(event("a", duration_ms=50.5), "b c"),
        finds("latency-exceeded", 0, duration_ms=50.5),
    ),
    "a sound payload": case(PLAIN, trace(event("a", emits=note(**STABLE)), "b"), T01="pass"),
    "a broken payload": case(
        PLAIN,
        trace(event("a", emits=note(convergence_status="wobbly")), "b"),
        [cloudevent(NOTE, "k", data={})],
        finds("invalid-payload", 0, token=NOTE),
        finds("invalid-payload", 2),
    ),
    "a failure that emitted": case(
        PLAIN, trace(event("a!", emits=NOTE)), finds("failed-phase-emitted", 0, token=NOTE)
    ),
    "a promised output": case(
        single(emits=NOTE),
        trace(event("a", emits=NOTE), event("a", emits=""), "a", event("a!", emits="")),
        finds("output-not-emitted", 1, token=NOTE),
    ),
    "one output for each signature": case(
        loop(phase("a:retrieve > b", idempotent=True), "b > a"),
        trace(
            *(
                event("a", signature="s", output_hash="1"),
                event("b", signature="s", output_hash="2"),
            ),
            *(
                event("a", signature="s", output_hash="1"),
                event("b", signature="s", output_hash="3"),
            ),
            *(
                event("a", signature="z", output_hash="4"),
                "b",
                event("a!", signature="s", output_hash="5"),
            ),
        ),
        T03="pass",
    ),
    "two outputs for one signature": case(
        single(idempotent=True),
        trace(
            *(
                event("a", at, signature="s", output_hash=h)
                for at, h in [(5, "1"), (0, "2"), (7, "1")]
            )
        ),
        finds("idempotent-output-differs", 0, signature="s", output_hash="1"),
    ),
    "an event resent unchanged": case(
        PLAIN,
        trace(event("a", event_id=1), event("a", event_id="1"), event("b", event_id=2)),
        T08="pass",
    ),
    "an event id reused": case(
        PLAIN,
        trace(event("a", event_id=1), event("b", event_id=1)),
        finds("event-id-reused", 1, event_id="1"),
    ),
    "a token resent unchanged": case(
        PLAIN,
        trace(
            event("a", emits=note("k", **STABLE, n=1)), event("b", emits=note("k", n=1.0, **STABLE))
        ),
        T08="pass",
    ),
    "a token id with two payloads": case(
        PLAIN,
        trace(event("a", emits=note("k", **STABLE)), event("b", takes=note("k", **STABLE, n=1))),
        finds("token-id-reused", 1, token_id="k"),
    ),
    "a token id with two kinds": case(
        PLAIN,
        trace(event("a", emits=f"{NOTE}#k"), event("b", emits="ReputationUpdate#k")),
        finds("token-id-reused", 1),
    ),
    "one workspace for each trace": case(
        PLAIN, trace("a b", workspace_id="w"), trace("a b", name="u", workspace_id="v"), T10="pass"
    ),
    "a trace that crosses workspaces": case(
        PLAIN,
        trace(
            event("b", 1, workspace_id="v", takes=f"{NOTE}#k"),
            event("a", 0, workspace_id="w", emits=f"{NOTE}#k"),
        ),
        finds("trace-crosses-workspaces", 0, home="w", workspace="v"),
    ),
    "a token that crosses workspaces": case(
        PLAIN,
        trace(event("a", emits=f"{NOTE}#k {NOTE}#j"), "b", workspace_id="w"),
        trace(event("a", takes=f"{NOTE}#k"), "b", name="u", workspace_id="v"),
        trace(event("a", takes=f"{NOTE}#j"), "b", name="v", workspace_id="w"),
        finds("token-crosses-workspaces", 2, token_id="k"),
    ),
    "trace ids are passed on": case(
        single() | PROPAGATES,
        trace(event("a", emits=note(**STABLE, trace_id="t"))),
        T11="pass",
    ),
    "a trace id is not passed on": case(
        single() | PROPAGATES,
        trace(event("a", emits=[cloudevent(NOTE, "k", traceid="other")])),
        finds("trace-id-not-propagated", 0, token_trace_id="other"),
    ),
    "nor need it be, if that is not claimed": case(
        single(), trace(event("a", emits=note(**STABLE, trace_id="other"))), T11="pass"
    ),
    "the inner run ended first": case(
        outer(), INNER_LOOP, around(0, 2, 10, 15), inner("x y"), inner("x y", at=11), T04="pass"
    ),
    "the inner run failed first": case(outer(), INNER_LOOP, around(0, 2), inner("x!"), T04="pass"),
    "the inner run had not ended": case(
        outer(),
        INNER_LOOP,
        around(0, 5, 10, 11),
        inner("x y"),
        inner("x y", at=11),
        finds("inner-loop-not-awaited", 3, inner_loop=INNER),
    ),
    "the inner run was to be retried": case(
        outer(),
        loop(phase("x:retrieve > y", on_failure="retry"), "y > x", name=INNER),
        around(0, 1.5),
        inner("x! x y"),
        finds("inner-loop-not-awaited", 1),
    ),
    "its last phase still ran": case(
        outer(), INNER_LOOP, around(0, 5), inner("x y~"), finds("inner-loop-not-awaited", 1)
    ),
    "the inner run had not begun": case(
        outer(), INNER_LOOP, around(0, 1), inner("x y", at=2), finds("inner-loop-not-awaited", 1)
    ),
    "a trigger that started nothing": case(
        outer(), INNER_LOOP, around(0, 1, 10, 15), inner("x y", at=11), T04="pass"
    ),
    "nobody waits for fire_forget": case(
        outer("fire_forget"), INNER_LOOP, around(0, 1), inner("x y", at=2), T04="pending"
    ),
    "an inner loop with no manifest": case(
        outer(),
        around(0, 5, 10, 15),
        inner("x y"),
        inner("x y", at=11),
        finds("events-without-manifest", 4),
        T04="pass",
    ),
    "which had not ended": case(
        outer(),
        around(0, 1),
        inner("x y"),
        finds("events-without-manifest", 2),
        finds("inner-loop-not-awaited", 1),
    ),
    "a sibling branch need not wait": case(
        FORKED_OUTER,
        INNER_LOOP,
        trace(*map(event, "fasbj", (-1, 0, 0.5, 5, 6)), loop=MAIN),
        inner("x y"),
        T04="pass",
    ),
    "but the join must": case(
        FORKED_OUTER,
        INNER_LOOP,
        trace(*map(event, "fasj", (-1, 0, 0.5, 1)), loop=MAIN),
        inner("x y"),
        finds("inner-loop-not-awaited", 3),
    ),
    "the inner loop was stable": case(
        outer("until_stable"),
        INNER_LOOP,
        around(0, 5),
        [cloudevent(NOTE, "k", INNER, 3, traceid="t", data={"convergence_status": "converged"})],
        T04="pass",
    ),
    "the inner loop was not stable": case(
        outer("until_stable"),
        INNER_LOOP,
        around(0, 2),
        inner(
            "x",
            event("y", emits=note(convergence_status="unstable")),
            "x",
            event("y", emits=note(**STABLE)),
        ),
        finds("inner-loop-not-awaited", 1, wait="until_stable"),
    ),
    "its stability is not stated": case(
        outer("until_stable"),
        INNER_LOOP,
        around(0, 5),
        inner("x", event("y", emits=NOTE)),
        pending=["convergence"],
    ),
    "its tokens are not logged": case(
        outer("until_stable"), INNER_LOOP, around(0, 5), inner("x y"), T04="pending"
    ),
    "κ is 0": case(routed(), trace(*kappa(0), "c"), T05="pass"),
    "κ is ignored": case(
        routed(), trace(*kappa(2), "d c"), finds("deliberation-skipped", 3, kappa=2)
    ),
    "κ is ignored, and may be": case(routed(claimed=False), trace(*kappa(2), "c"), T05="pass"),
    "κ comes from the event before": case(
        routed(), trace(kappa(1)[0], "r c", at=0), finds("deliberation-skipped", 2)
    ),
    "κ comes with the use": case(
        routed(),
        trace(event("a", emits=K), event("r", takes=[token(K, max_kappa=1)]), "c"),
        finds("deliberation-skipped", 2),
    ),
    "the route asks": case(
        routed(), trace(kappa(1)[0], kappa(1)[1] | {"emitted": [REQUEST]}, "c", at=0), T05="pass"
    ),
    "a later phase asks": case(routed(), trace(*kappa(1), asks("d"), "c", at=0), T05="pass"),
    "the act hears the result": case(
        routed(nesting=nests(INNER)), trace(*kappa(1), event("c", takes=RESULT)), T05="pass"
    ),
    "a phase deliberates, by its id": case(
        loop(
            "a:retrieve > r",
            "r:route > deliberate",
            "deliberate:learn > c",
            "c > a",
            invariants={"kappa_routing": True},
        ),
        trace(*kappa(1), "deliberate c"),
        T05="pass",
    ),
    "by its kind": case(
        routed(phase("d:custom > c", custom_kind="deliberation")),
        trace(*kappa(1), "d c"),
        T05="pass",
    ),
    "by needing κ": case(
        routed(phase("d:learn > c", kappa="> 0")), trace(*kappa(1), "d c"), T05="pass"
    ),
    "an inner loop deliberates": case(
        routed(nesting=nests(INNER, trigger="phase:r")),
        INNER_LOOP,
        trace(*kappa(1), event("c", 9), loop=MAIN, at=0),
        inner("x y", at=2),
        T05="pass",
    ),
    "a new run owes nothing": case(routed(), trace(*kappa(1), "d! a r c"), T05="pass"),
    "nor does one after a run that ended well": case(
        loop(
            "a:retrieve > r",
            "r:route > d c",
            "d:consolidate > a",
            "c > a",
            invariants={"kappa_routing": True},
        ),
        trace(*kappa(1), "d a r c"),
        T05="pass",
    ),
    "a later κ replaces an earlier one": case(
        routed("d:learn > r"),
        trace(*kappa(1), event("d", emits=[token(K, max_kappa=0)]), event("r", takes=K), "c"),
        T05="pass",
    ),
    "a quorum": case(quorum(), trace("a", *decides(0.66), "a c"), T06="pass"),
    "no quorum": case(quorum(), trace("a", *decides(0.65)), finds("acted-without-quorum", 2)),
    "no quorum, and none claimed": case(quorum(False), trace("a", *decides(0.1)), T06="pass"),
    "each run needs its own": case(
        quorum(),
        trace("a", *decides(0.9), "a", *decides(0.2, "again")),
        finds("acted-without-quorum", 5),
    ),
    "no result at all": case(quorum(), trace(asks(), "c", at=0), finds("acted-without-quorum", 1)),
    "a result from elsewhere in the trace": case(
        quorum(),
        trace(asks(), event("c", 9), at=0),
        [cloudevent(RESULT, "k", at=5, traceid="t", data={"verdict": "yes", "confidence": 0.7})],
        T06="pass",
    ),
    "another run's result is no excuse": case(
        quorum(),
        trace("a", *decides(0.9), asks(), "c", at=0),
        [cloudevent(RESULT, "k", at=1, traceid="t", data={"verdict": "yes", "confidence": 0.7})],
        finds("acted-without-quorum", 4),
    ),
    "nor is it with no times": case(
        quorum(),
        trace(asks(), event("c", takes=REQUEST), "a", *decides(0.9)),
        finds("acted-without-quorum", 1),
    ),
    "a result of unknown confidence": case(
        quorum(), trace("a", *decides(None)), pending=["confidence"]
    ),
}
