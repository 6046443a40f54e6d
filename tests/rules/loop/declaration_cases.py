"""T01–T13, and the lints that need no graph."""

from ...builders import AFFINE, LINEAR, ROOT, SLOTS, loop, nests, phase, send, without
from .case import case, finds

CLAIMS = {"phase_atomicity", "kappa_routing", "quorum_before_commit", "append_only_audit"}
V01 = {"schema_path": ROOT / "schemas" / "pulse-loop-manifest.v0.1.json"}
DIALECT = {
    "pulse_protocol_version": "0.1",
    "loop_id": "body-arm.embodiment",
    "version": "0.1.0",
    "phases": [
        phase("look:retrieve"),
        phase("move", outputs=[{"to": "loop:acme.main", "token": "Motion"}]),
        phase("rest:consolidate"),
    ],
    "substrates": [{"name": "arm"}],
    "cross_loop_signals": {"emits": [{"token": "Motion", "to": "loop:acme.main"}]},
}
SENDER = ("a:retrieve > b", phase("b > a", emits=AFFINE))


def claiming(*names):
    return dict.fromkeys(names, True)


def cadence(kind, **params):
    return loop(cadence={"type": kind, "params": params})


def sender(to="acme.other", **fields):
    return loop(*SENDER, connections=[send("b", AFFINE, to, **fields)])


def receiver(*phases, **fields):
    return loop(*phases, name="acme.other", **fields)


def nested(name, *inner, **fields):
    return loop(name=name, nesting=nests(*inner, **fields))


CASES = {
    "nothing claimed": case(
        loop(),
        **{f"T{n:02}": "pass" for n in (1, 2, 4, 5, 6, 7, *range(9, 20))},
        **dict.fromkeys(("T03", "T08", "T21", "T22", "T23"), "pending"),
        T20="skipped",
        reasons=dict.fromkeys(("T02", "T05", "T06", "T07"), "not claimed") | {"T04": "as declared"},
    ),
    "every claim backed": case(
        loop(
            phase("a:retrieve > r", on_failure="retry", idempotent=True),
            phase("r:route > b", on_failure="skip"),
            phase("b > c", on_failure="skip", policy_check=""),
            phase("c > z", on_failure="skip", invariant="any"),
            "z:consolidate > a",
            invariants=claiming(*CLAIMS),
        ),
        **dict.fromkeys(("T02", "T03", "T05", "T06", "T07"), "pass"),
    ),
    "claims that only a trace can settle": case(
        loop(
            invariants=claiming("phase_atomicity", "quorum_before_commit"),
            workspace_scope="required",
            substrates=SLOTS | {"time": None},
        ),
        **dict.fromkeys(("T02", "T06", "T09", "T10"), "pending"),
    ),
    "claims with nothing behind them": case(
        loop(
            "a:retrieve > b",
            "b:custom > a",
            invariants=claiming(*CLAIMS),
            substrates=SLOTS | {"audit": ""},
        ),
        finds("kappa-routing-without-route", "/invariants/kappa_routing"),
        finds("quorum-without-act", "/invariants/quorum_before_commit"),
        finds("audit-claim-without-log", "/invariants/append_only_audit"),
    ),
    "schema fault": case(
        without(loop(), "closure"),
        finds("schema-violation", ""),
        runs=None,
        T02="skipped",
        T12="pass",
        T21="skipped",
    ),
    "future protocol": case(
        loop(pulse_protocol_version="0.3"),
        finds("schema-violation", "/pulse_protocol_version"),
        finds("unsupported-protocol-version", "/pulse_protocol_version", version="0.3"),
    ),
    "no protocol": case(
        without(loop(), "pulse_protocol_version"),
        finds("schema-violation", ""),
        finds("missing-protocol-version", ""),
    ),
    "a field that only another schema accepts": case(
        loop(phase("a:retrieve", inputs={"tokens": 5}), "b", pulse_protocol_version="0.1"),
        finds("unreadable-manifest", "/phases/0/inputs/tokens"),
        options=V01,
        T01="pass",
        T05="skipped",
    ),
    "embodiment dialect": case(
        DIALECT,
        loop(),
        finds("embodiment-dialect", "/cross_loop_signals"),
        runs="look · move · rest?",
        T01="pass",
        T13="skipped",
        T16="skipped",
    ),
    "the dialect claims nothing": case(
        DIALECT | {"invariants": claiming("append_only_audit")},
        finds("embodiment-dialect", "/cross_loop_signals"),
    ),
    "inner loop without wait": case(
        loop(nesting=nests("acme.inner", wait=None)),
        finds("inner-loop-without-wait", "/nesting/inner_loops/0/loop_id", inner_loop="acme.inner"),
    ),
    "sync without trace ids": case(
        sender(cadence="sync"), finds("sync-without-trace-ids", "/connections/0/cadence")
    ),
    "sync with trace ids": case(
        sender(cadence="sync") | {"invariants": claiming("trace_id_propagation")}, T11="pass"
    ),
    "dangling references": case(
        loop(
            phase("fetch:retrieve > aply", source="phase:x"),
            phase("apply", out="phase:y"),
            closure="apply ftch",
            nesting=nests("acme.inner", trigger="phase:z when kappa > 0"),
            connections=[send("w", AFFINE)],
        ),
        finds("unknown-phase", "/phases/0/successors/0", name="aply", nearest="apply"),
        finds("unknown-phase", "/phases/0/inputs/from", name="x"),
        finds("unknown-phase", "/phases/1/outputs/to", name="y"),
        finds("unknown-phase", "/closure/to_phase", nearest="fetch"),
        finds("unknown-phase", "/nesting/inner_loops/0/trigger", name="z"),
        finds("unknown-phase", "/connections/0/emit_phase", name="w"),
        runs=None,
        T14="skipped",
        T18="skipped",
    ),
    "repeated phase in a degraded loop": case(
        loop("a:retrieve", "b", "a"), finds("duplicate-phase-id", "/phases/2/id"), T14="skipped"
    ),
    "repeated connection": case(
        loop(*SENDER, connections=[send("b", AFFINE)] * 2),
        finds("duplicate-connection-id", "/connections/1/id"),
    ),
    "free-text trigger": case(
        loop(nesting=nests("acme.inner", trigger="on demand")),
        finds("trigger-without-phase", "/nesting/inner_loops/0/trigger"),
        T14="skipped",
    ),
    "free text in a degraded loop": case(
        loop(
            phase("a:retrieve", source="webhook"),
            phase("b", out="external | log"),
            nesting=nests("acme.inner", trigger="on demand"),
        ),
        finds("unreadable-reference", "/phases/0/inputs/from", text="webhook"),
        finds("unreadable-reference", "/phases/1/outputs/to", text="log"),
        finds("unreadable-reference", "/nesting/inner_loops/0/trigger"),
    ),
    "absent targets, once each": case(
        sender("acme.gone"),
        receiver(*SENDER, connections=[send("b", AFFINE, "acme.gone")], nesting=nests("acme.lost")),
        finds("unknown-target-loop", "/connections/0/to_loop", target="acme.gone"),
        finds("unknown-target-loop", "/nesting/inner_loops/0/loop_id", target="acme.lost"),
    ),
    "a target that is present but invalid": case(
        sender(),
        without(receiver(), "cadence"),
        loop(name="acme.third"),
        finds("schema-violation", ""),
    ),
    "empty target": case(sender(""), finds("empty-target-loop", "/connections/0/to_loop")),
    "missing target phase": case(
        sender(to_phase="x"), receiver(), finds("unknown-target-phase", "/connections/0/to_phase")
    ),
    "missing target phase in the same loop": case(
        sender("acme.main", to_phase="x"), finds("unknown-target-phase", "/connections/0/to_phase")
    ),
    "missing target phase in an older version of the same loop": case(
        sender("acme.main", to_phase="x"),
        loop(version="2.0.0"),
        finds("unknown-target-phase", "/connections/0/to_phase"),
    ),
    "target phase does not take the token": case(
        sender(to_phase="b"), receiver(), finds("target-rejects-token", "/connections/0/to_phase")
    ),
    "no target phase takes the token": case(
        sender(), receiver(), finds("target-rejects-token", "/connections/0/token")
    ),
    "degraded target lists other signals": case(
        sender(to_phase="b"),
        receiver("a:retrieve", phase("b", source=f"signal:{LINEAR}")),
        finds("target-rejects-token", "/connections/0/to_phase"),
    ),
    "degraded target lists the signal": case(
        sender(to_phase="b"), receiver("a:retrieve", phase("b", source=f"signal:{AFFINE}"))
    ),
    "degraded target says nothing": case(sender(to_phase="b"), receiver("a:retrieve", "b")),
    "the highest version stands for a loop": case(
        sender(to_phase="b"),
        receiver("a:retrieve > b", phase("b >", takes=AFFINE), version="1.10.0"),
        receiver(version="1.9.0"),
    ),
    "one version, two contents": case(
        loop(), loop(owner="someone else"), finds("conflicting-versions", "/loop_id")
    ),
    "one version twice": case(loop(), dict(reversed(loop().items()))),
    "unbounded bounded wait": case(
        loop(nesting=nests("acme.inner", wait="bounded")),
        finds("bounded-wait-without-timeout", "/nesting/inner_loops/0/loop_id"),
    ),
    "bounded wait": case(loop(nesting=nests("acme.inner", wait="bounded", timeout_ms=5))),
    "own inner loop": case(
        nested("a.a", "a.a"), finds("loop-nested-in-itself", "/nesting/inner_loops/0/loop_id")
    ),
    "own parent": case(
        nested("a.a", parent="a.a"), finds("loop-nested-in-itself", "/nesting/parent_loop")
    ),
    "nesting cycle": case(
        nested("a.a", "a.c", wait="fire_forget"),
        nested("a.b", "a.a"),
        nested("a.c", "a.b", "a.d"),
        nested("a.d"),
        finds("nesting-cycle", "/nesting/inner_loops/0/loop_id", through=["a.b", "a.c"]),
    ),
    "each other's parents": case(
        nested("a.a", parent="a.b"),
        nested("a.b", parent="a.a"),
        finds("nesting-cycle", "/nesting/parent_loop"),
        finds("parent-disagrees", "/nesting/parent_loop", parent="a.b"),
        finds("parent-disagrees", "/nesting/parent_loop", parent="a.a"),
    ),
    "nested under another than its parent": case(
        nested("a.a", "a.b"),
        nested("a.b", parent="a.z"),
        finds("parent-disagrees", "/nesting/parent_loop", other="a.a"),
    ),
    "agreed nesting": case(nested("a.a", "a.b", "a.c"), nested("a.b", parent="a.a"), nested("a.c")),
    "neither retrieve nor act": case(
        loop("a:learn", "b:learn"),
        finds("missing-phase-kind", "/loop_id", kind="act"),
        finds("missing-phase-kind", "/loop_id", kind="retrieve"),
    ),
    "custom phases": case(loop("a:custom", "b:learn")),
    "fallback without its interval": case(
        loop(cadence={"type": "manual", "fallback": {"type": "periodic"}}),
        finds("missing-cadence-param", "/cadence/fallback/type", param="interval"),
    ),
}

PARAMS = {
    "event": {"trigger": "ticket", "filter": "size > 3"},
    "periodic": {"interval": "PT5M", "phase_offset": "0s"},
    "streaming": {"stream": "tickets", "batch_size": 10},
    "idle": {"min_idle_ms": 0, "max_iteration_per_idle": 2},
    "cross_loop_signal": {"from_loop": "a.b", "from_phase": "c", "token": AFFINE},
    "manual": {"interface": "cli", "rate_limit": "10/min"},
}
for kind, params in PARAMS.items():
    CASES[f"{kind} cadence"] = case(cadence(kind, **params))
    CASES[f"unreadable {kind} cadence"] = case(
        cadence(kind, **dict.fromkeys(params, True)),
        *(finds("unreadable-cadence-param", f"/cadence/params/{name}") for name in params),
    )
