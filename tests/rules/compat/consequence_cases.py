"""Changes that break a run, or the loops around it, while every old field is still there."""

from ...builders import AFFINE, LINEAR, loop, nests, phase, send
from ..loop.case import finds
from .case import ERRORS_ADDED, case, chain
from .token_cases import NOTE, registered

OF_RUNS = {*ERRORS_ADDED, "wait-added", "send-count-changed", "target-phase-missing"}
ADDED_ERRORS = {
    "input-error-added": chain(takes=AFFINE),
    "token-error-added": chain(emits=LINEAR),
    "declaration-error-added": chain({"invariants": {"kappa_routing": True}}),
    "run-error-added": chain(kappa="> 0"),
}
SENDS = chain({"connections": [send("b", LINEAR)]}, emits=LINEAR)
RECEIVER = chain({"name": "acme.other"}, source=f"signal:{AFFINE}", takes=AFFINE)


def after_b(**fields):
    """The chain, with a phase added after `b`."""
    return loop("a:retrieve > b", "b > x", phase("x > c", **fields), "c > a")


def resending(to):
    manifest = after_b(emits=LINEAR)
    manifest["phases"][1]["outputs"] = {"tokens": [LINEAR]}
    return manifest | {"connections": [send("b", LINEAR), send("x", LINEAR, to, name="d")]}


def aimed_at(to_phase):
    return chain({"connections": [send("b", AFFINE, to_phase=to_phase)]}, emits=AFFINE)


def lost(field, pointer="/phases/1"):
    return finds("safeguard-removed", pointer, field=field)


def calling(name, **fields):
    """It asks another loop and waits for its reply."""
    asks = phase("a:retrieve > b", emits=AFFINE)
    waits = phase("b > a", source="signal:ReputationUpdate", takes="ReputationUpdate")
    return loop(asks, waits, connections=[send("a", AFFINE, name)], **fields)


def answering(*successors):
    takes = phase(f"a:retrieve > {' '.join(successors)}", source=f"signal:{AFFINE}", takes=AFFINE)
    phases = [takes, phase("b >", emits="ReputationUpdate"), *(f"{p} >" for p in successors[1:])]
    return loop(*phases, closure="b a", connections=[send("b", "ReputationUpdate")])


CASES = {
    "an added phase waits": case(
        chain(),
        after_b(source=f"signal:{AFFINE}", takes=AFFINE),
        finds("wait-added", "/phases/2/inputs/from", phase="x", token=AFFINE),
    ),
    "an added phase takes a token if it is there": case(
        chain(), after_b(source=f"signal:{AFFINE}|external", takes=AFFINE)
    ),
    "an optional input becomes required": case(
        chain(source="external", takes=AFFINE, optional_inputs=AFFINE),
        chain(source="external", takes=AFFINE),
        finds("input-added", "/phases/1/inputs/tokens/0", field="refinements.optional_inputs"),
    ),
    "an added phase sends a linear token again": case(
        SENDS, resending("acme.other"), finds("send-count-changed", "/phases/2/id", phase="x")
    ),
    "or sends one elsewhere": case(SENDS, resending("acme.third")),
    "a sender may now be skipped": case(
        SENDS,
        chain({"connections": [send("b", LINEAR)]}, emits=LINEAR, on_failure="skip"),
        finds("send-count-changed", "/phases/1/id"),
    ),
    "a connection names a phase that the target lacks": case(
        aimed_at("b"),
        aimed_at("x"),
        finds("target-phase-missing", "/connections/0/to_phase", new="x"),
        options={"manifests": [RECEIVER]},
        brings="wait-never-answered",
    ),
    "or one of a loop that is not at hand": case(aimed_at("b"), aimed_at("x")),
    "a phase is no longer idempotent": case(
        chain(idempotent=True),
        chain(),
        finds("refinement-loosened", "/phases/1", field="idempotent"),
    ),
    **{
        f"a phase loses its {field}": case(chain(**{field: value}), chain(), lost(field))
        for field, value in (("policy_check", "ok"), ("audit_event", "paid"))
    },
    "a phase gains a policy_check": case(chain(), chain(policy_check="ok")),
    "an order is dropped": case(chain(preceded_by="a"), chain(), lost("refinements.preceded_by")),
    "a phase no longer waits for an inner loop": case(
        chain({"nesting": nests("acme.inner", trigger="phase:b")}), chain(), lost("inner_loops")
    ),
    "a TTL is shorter": registered(
        {"linearity": "affine", "ttl_ms": 50},
        {"linearity": "affine", "ttl_ms": 49},
        finds("ttl-shortened", f"/tokens/{NOTE}/ttl_ms", old=50, new=49),
    ),
    "a TTL is longer": registered(
        {"linearity": "affine", "ttl_ms": 50}, {"linearity": "affine", "ttl_ms": 51}, bump="none"
    ),
    "a server can now leave its caller waiting": case(
        answering("b"),
        answering("b", "x"),
        finds("end-added", "/phases/2/id"),
        options={"manifests": [calling("acme.main") | {"loop_id": "acme.other"}]},
        brings="loop-stuck",
    ),
}
