"""Either side of each clause of `outputs`, `linearity` and `cadence`, and the dialect."""

from ...builders import AFFINE, LINEAR, loop, phase, send, without
from ..loop.case import finds
from .case import case, chain
from .facet_cases import DEGRADED, B

NOTE = "acme.v1.Note"
WHEN, DELIVERY = "/connections/0/emit_condition", "/connections/0/delivery"
TEXT = {"type": "string"}


def sending(*connections, shape=("a:retrieve > b", "b > c", "c > a")):
    """Each connection is its fields, or its condition. Every phase may emit the token."""
    listed = [each if isinstance(each, dict) else {"when": each} for each in connections]
    return loop(
        *(phase(spec, may_emit=AFFINE) for spec in shape),
        connections=[
            send(**{"emitter": "b", "token": AFFINE, "name": f"c{index}", **fields})
            for index, fields in enumerate(listed)
        ],
    )


def branching(*connections):
    return sending(*connections, shape=("a:retrieve > b x", "b > c", "x > c", "c > a"))


def registered(old, new, *findings, **expected):
    """A loop that emits a vendor token, against itself, while the token's entry changes."""
    registries = {"old_tokens": {"tokens": {NOTE: old}}, "tokens": {"tokens": {NOTE: new}}}
    return case(chain(emits=NOTE), chain(emits=NOTE), *findings, options=registries, **expected)


def payload(variance, *names, required=()):
    schema = {"properties": dict.fromkeys(names, TEXT), "required": list(required)}
    return {"variance": variance, "payload_schema": schema}


def payload_fault(difference):
    return finds("payload-changed", f"/tokens/{NOTE}/payload_schema", difference=difference)


def paced(type, fallback=None, **params):
    return {"type": type, "params": params} | ({"fallback": fallback} if fallback else {})


def cadence(old, new, *findings, **expected):
    return case(chain({"cadence": old}), chain({"cadence": new}), *findings, **expected)


def dialect(*tokens, **fields):
    outputs = [{"to": "loop:acme.other", "token": token} for token in tokens]
    manifest = loop("a:retrieve", phase("b", source="signal:Note", outputs=outputs), "c", **fields)
    manifest = without(without(manifest, "cadence"), "closure")
    return manifest | {"substrates": [], "cross_loop_signals": {"emits": outputs}}


def upgraded(*connections):
    return chain({"connections": list(connections)}, source=f"signal:{NOTE}")


IDLE = paced("idle", min_idle_ms=60_000)
SIGNALLED = {"from_loop": "acme.x", "from_phase": "p", "token": AFFINE}
UPGRADE = {**DEGRADED, "session": "skipped"}
MANY = [f"n{index} > 0" for index in range(11)]

CASES = {
    # outputs
    "an output is added": case(chain(), chain(emits=AFFINE)),
    "an output is removed": case(
        chain(emits=AFFINE),
        chain(),
        finds(
            "output-removed", B, "a b c", phase="b", field="outputs.tokens", old=[AFFINE], new=[]
        ),
    ),
    "an output becomes only possible": case(
        chain(emits=AFFINE), chain(may_emit=AFFINE), finds("output-removed", B, token=AFFINE)
    ),
    "a connection is added": case(sending(), sending(None)),
    "a connection is renamed": case(sending(None), sending({"name": "other"}), bump="patch"),
    "a connection is removed": case(
        sending(None),
        sending(),
        finds("connection-removed", "/connections", "a b c", target="acme.other", new=[]),
    ),
    "a connection goes elsewhere": case(
        sending(None), sending({"to": "acme.x"}), finds("connection-removed", "/connections")
    ),
    "a connection sends another token": case(
        sending(None),
        sending({"token": LINEAR}),
        finds("connection-removed", "/connections"),
        brings="connection-token-not-emitted",
    ),
    "a condition is widened": case(sending("s == 'a'"), sending("s in ['a', 'b']")),
    "a condition is removed": case(sending("it rains"), sending(None)),
    "a condition is split in two": case(sending(None), sending("kappa > 0", "kappa == 0")),
    "a condition that never held is replaced": case(sending("kappa < 0"), sending("x > 1")),
    "a condition is narrowed": case(
        sending("s in ['a', 'b']"),
        sending("s == 'a'"),
        finds("connection-narrowed", WHEN, "a b c", example='s = "b"', new="s == 'a'"),
    ),
    "a condition is added": case(
        sending(None),
        sending("kappa > 0"),
        finds("connection-narrowed", WHEN, old=None, new="kappa > 0", example="kappa = 0"),
    ),
    "an unknown condition stays": case(
        sending("it rains"), sending({"when": "it rains", "emitter": "c"})
    ),
    "an unknown condition is spare": case(sending("x > 1"), sending("x > 0", "it rains")),
    **{
        f"`{old}` cannot be compared with `{new}`": case(
            sending(old), sending(new), finds("incomparable-change", WHEN), outputs="pending"
        )
        for old, new in [("it rains", "it pours"), ("it rains", "x > 0"), (None, "it rains")]
    },
    "an unknown condition gives way to all values": case(
        sending("it rains"), sending("kappa > 0", "kappa == 0")
    ),
    "a connection's token is no longer emitted": case(
        sending(None),
        chain({"connections": [send("b", AFFINE)]}),
        finds("connection-starved", "/connections/0/token", "a b c", old="b", new="b"),
        brings="connection-token-not-emitted",
    ),
    "a connection moves to a phase that only may emit": case(
        chain({"connections": [send("b", AFFINE)]}, emits=AFFINE),
        loop(
            "a:retrieve > b",
            phase("b > x", emits=AFFINE),
            phase("x > c", may_emit=AFFINE),
            "c > a",
            connections=[send("x", AFFINE)],
        ),
        finds("connection-starved", "/connections/0/token", new="x"),
    ),
    "too many conditions": case(
        sending("x > 0"),
        sending(*MANY),
        *(finds("incomparable-change", f"/connections/{i}/emit_condition") for i in range(11)),
        outputs="pending",
        brings="affine-token-overused",
    ),
    "a connection moves along the run": case(branching(None), branching({"emitter": "c"})),
    "a connection moves to both branches": case(
        branching({"emitter": "a"}), branching(None, {"emitter": "x"})
    ),
    "a connection moves to one branch": case(
        branching({"emitter": "a"}),
        branching(None),
        finds("connection-bypassed", "/connections/0/token", "a x c", old="a", new=["b"]),
    ),
    "one branch stops sending": case(
        branching(None, {"emitter": "x"}),
        branching(None),
        finds("connection-bypassed", "/connections/0/token", "a x c", phase="x"),
    ),
    "delivery is made surer": case(
        sending({"delivery": "at_most_once"}, {"to": "acme.x"}),
        sending(None, {"to": "acme.x", "delivery": "exactly_once"}),
    ),
    "the default delivery is spelt out": case(
        sending(None), sending({"delivery": "at_least_once"}), bump="patch"
    ),
    "delivery falls below the default": case(
        sending(None),
        sending({"delivery": "at_most_once"}),
        finds("delivery-weakened", DELIVERY, "a b c", old="at_least_once", new="at_most_once"),
    ),
    "delivery falls to the default": case(
        sending({"delivery": "exactly_once", "when": "it rains"}),
        sending("it rains"),
        finds("delivery-weakened", "/connections/0/token", new="at_least_once"),
    ),
    "delivery falls in one case": case(
        sending(None),
        sending({"when": "kappa == 0", "delivery": "at_most_once"}, "kappa > 0"),
        finds("delivery-weakened", DELIVERY, example="kappa = 0"),
    ),
    # linearity
    "a linear token is taken by another phase": case(
        chain(takes=LINEAR),
        loop("a:retrieve > b", "b > x", phase("x > c", takes=LINEAR), "c > a"),
        brings="token-not-provided",
    ),
    "a linear token is added": case(
        chain(may_emit=NOTE),
        chain(may_emit=NOTE, emits=LINEAR),
        changes=[
            ("outputs", "b", "outputs.tokens", [], [LINEAR]),
            ("linearity", None, "emits", [NOTE], [LINEAR, NOTE]),
        ],
        brings="linear-token-lost",
    ),
    "a linear token is no longer taken": case(
        chain(takes=LINEAR),
        chain(emits=LINEAR),
        finds("linear-token-dropped", B, "a b c", deed="takes", field="inputs.tokens", new=[]),
        brings="linear-token-lost",
    ),
    "a linear token is no longer possible": case(
        chain(may_emit=NOTE), chain(), finds("linear-token-dropped", B, deed="emits", token=NOTE)
    ),
    "a linear token is no longer emitted": case(
        chain(emits=LINEAR),
        chain(),
        finds("linear-token-dropped", B, field="outputs.tokens"),
        finds("output-removed", B),
    ),
    "a token that was linear is dropped and relaxed": case(
        chain(takes=NOTE),
        chain(),
        finds("linear-token-dropped", B),
        finds("linearity-relaxed", f"/tokens/{NOTE}", "a b c"),
        options={
            "old_tokens": {"tokens": {NOTE: {}}},
            "tokens": {"tokens": {NOTE: {"linearity": "affine"}}},
        },
    ),
    **{
        f"{old} becomes {new}": registered(
            {"linearity": old},
            {"linearity": new},
            *[finds("linearity-relaxed", f"/tokens/{NOTE}", old=old, new=new)] * is_relaxed,
            brings=f"{new}-token-lost" * (new in ("linear", "relevant")),
        )
        for old, new, is_relaxed in [
            ("linear", "affine", True),
            ("linear", "relevant", True),
            ("affine", "relevant", True),
            ("relevant", "unrestricted", True),
            ("affine", "linear", False),
            ("relevant", "linear", False),
            ("unrestricted", "affine", False),
        ]
    },
    "a token that the loop does not use is relaxed": registered({}, {})._replace(
        bump="none",
        options={
            "old_tokens": {"tokens": {"acme.v1.Other": {}}},
            "tokens": {"tokens": {"acme.v1.Other": {"linearity": "affine"}, NOTE: {}}},
        },
    ),
    "a covariant payload grows": registered(
        payload("covariant", "x"), payload("covariant", "x", "y")
    ),
    "a covariant payload shrinks": registered(
        payload("covariant", "x", "y"),
        payload("contravariant", "x"),
        payload_fault("/y: was removed or renamed"),
    ),
    "a covariant payload requires more": registered(
        payload("covariant", "x"),
        payload("covariant", "x", "y", required="y"),
        payload_fault("/y: is newly required"),
    ),
    "a contravariant payload shrinks": registered(
        payload("contravariant", "x", "y"), payload("contravariant", "x")
    ),
    "a contravariant payload loses a required field": registered(
        payload("contravariant", "x", "y", required="y"),
        payload("contravariant", "x"),
        payload_fault("/y: was removed or renamed"),
    ),
    "a contravariant payload grows": registered(
        payload("contravariant", "x"),
        payload("contravariant", "x", "y"),
        payload_fault("/y: was added"),
    ),
    "an invariant payload stays": registered(
        payload("invariant", "x", "y"), payload("invariant", "y", "x"), bump="none"
    ),
    "an invariant payload grows": registered(
        payload("invariant", "x"), payload("invariant", "x", "y"), payload_fault("/y: was added")
    ),
    "a payload schema is removed": registered(
        payload("covariant"),
        {},
        finds("incomparable-change", f"/tokens/{NOTE}"),
        linearity="pending",
    ),
    "a payload schema is added": registered(
        {},
        payload("covariant"),
        finds("incomparable-change", f"/tokens/{NOTE}/payload_schema"),
        linearity="pending",
    ),
    # cadence
    "the type changes": cadence(
        paced("event", trigger="x"),
        paced("manual"),
        finds("cadence-changed", "/cadence/type", old="event", new="manual"),
    ),
    **{
        f"the {name} of a {type} cadence changes": cadence(
            paced(type, **params),
            paced(type, **params | {name: "other"}),
            finds("cadence-changed", f"/cadence/params/{name}", old=params[name], new="other"),
        )
        for type, params in {
            "event": {"trigger": "x"},
            "streaming": {"stream": "x"},
            "cross_loop_signal": SIGNALLED,
        }.items()
        for name in params
    },
    "a trigger is set": cadence(
        paced("event"),
        paced("event", trigger="x"),
        finds("cadence-changed", "/cadence/params/trigger", old=None),
    ),
    "an idle time is set": cadence(
        paced("idle"),
        IDLE,
        finds("incomparable-change", "/cadence/params/min_idle_ms"),
        cadence="pending",
    ),
    "other parameters are free": cadence(
        paced("streaming", stream="x", batch_size=1), paced("streaming", stream="x", batch_size=9)
    ),
    **{
        f"the interval {old} becomes {new}": cadence(
            paced("periodic", interval=old),
            paced("periodic", interval=new),
            *[finds("cadence-slowed", "/cadence/params/interval", old=old, new=new)] * is_longer,
        )
        for old, new, is_longer in [
            ("1h", "59m", False),
            ("1h30m", "PT90M", False),
            ("weekly", "P7D", False),
            ("0.3s", "300ms", False),
            ("P1M", "PT1M", False),
            ("1h", "61 minutes", True),
            ("daily", "weekly", True),
            ("1000ms", "2s", True),
        ]
    },
    "the interval is removed": cadence(
        paced("periodic", interval="1h"),
        paced("periodic"),
        finds("cadence-slowed", "/cadence/params", new=None),
    ),
    "an unreadable interval stays": cadence(
        paced("periodic", interval="often"), paced("periodic", interval="often", phase_offset="1s")
    ),
    "an unreadable interval changes": cadence(
        paced("periodic", interval="1h"),
        paced("periodic", interval="often"),
        finds("incomparable-change", "/cadence/params/interval", facet="cadence"),
        cadence="pending",
    ),
    "the idle time is shorter": cadence(IDLE, paced("idle", min_idle_ms=9_000)),
    "the idle time is longer": cadence(
        IDLE,
        paced("idle", min_idle_ms=100_000),
        finds("cadence-slowed", "/cadence/params/min_idle_ms", old=60_000, new=100_000),
    ),
    "a fallback is added": cadence(paced("manual"), paced("manual", IDLE)),
    "a fallback is removed": cadence(
        paced("manual", paced("idle", paced("manual"))),
        paced("manual"),
        finds("fallback-removed", "/cadence", field="cadence.fallback.type", old="idle", new=None),
    ),
    "a fallback is slowed": cadence(
        paced("manual", IDLE),
        paced("manual", paced("idle", min_idle_ms=60_001)),
        finds("cadence-slowed", "/cadence/fallback/params/min_idle_ms"),
    ),
    "a filter is widened": cadence(paced("event", filter="n > 1"), paced("event", filter="n > 0")),
    "a filter is narrowed": cadence(
        paced("event", filter="n >= 0"),
        paced("event", filter="n > 0"),
        finds("filter-narrowed", "/cadence/params/filter", example="n = 0"),
    ),
    "a filter cannot be read": cadence(
        paced("event"),
        paced("event", filter={"team": "a"}),
        finds("incomparable-change", "/cadence/params/filter"),
        cadence="pending",
    ),
    # the embodiment dialect
    "the dialect's names match vendor ids, and its silence constrains nothing": case(
        dialect("Note"),
        upgraded(send("c", NOTE, when="x > 0", delivery="at_most_once")),
        **UPGRADE,
        brings="connection-token-not-emitted",
    ),
    "a vendor id must end in the whole name": case(
        dialect("ote"),
        upgraded(send("b", NOTE)),
        finds("connection-removed", "/connections", token="ote"),
        **UPGRADE,
        brings="connection-token-not-emitted",
    ),
    "a signal of the dialect is removed": case(
        dialect("Note"),
        dialect(),
        finds("connection-removed", "/cross_loop_signals/emits"),
        **DEGRADED,
    ),
    "only the dialect has names of its own": case(
        chain(source="signal:Note"), upgraded(), finds("source-removed", f"{B}/inputs/from")
    ),
    "what the dialect does declare counts": case(
        dialect(connections=[send("b", NOTE, when="x > 0", delivery="exactly_once")]),
        upgraded(send("b", NOTE, when="x > 1")),
        finds("connection-narrowed", WHEN),
        finds("delivery-weakened", "/connections/0/token"),
        **UPGRADE,
        brings="connection-token-not-emitted",
    ),
    "the dialect claims nothing and has no cadence": case(
        loop("a:retrieve", "b", "c", invariants={"phase_atomicity": True}),
        dialect(invariants={"phase_atomicity": True})
        | {"phases": loop("a:retrieve", "b", "c")["phases"]},
        finds("cadence-changed", "", new=None),
        finds("invariant-dropped", "/invariants/phase_atomicity", new=None),
        **DEGRADED,
    ),
}
