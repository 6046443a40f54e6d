"""Near misses: each case turns on a single condition of a rule."""

from ...builders import AFFINE, LINEAR, loop, nests, phase, send
from ..loop.case import finds
from .case import case, chain
from .dependant_cases import KNOWN, MAIN, SIGNAL, among, other, sender, watcher
from .facet_cases import CHOICE, DEGRADED, PLAIN, B
from .token_cases import (
    DELIVERY,
    IDLE,
    NOTE,
    SIGNALLED,
    WHEN,
    branching,
    cadence,
    paced,
    payload,
    registered,
    sending,
)

LINEAR_LISTENER = other({"takes": LINEAR, "source": f"loop:{MAIN}"})
WATCHING = SIGNALLED | {"from_loop": MAIN, "from_phase": "b"}
ELSEWHERE = {"to": "acme.x"}
LONG_BRANCH = ("a:retrieve > b x", "b > y", "y > c", "x > c", "c > a")
BUSY = other(
    {"takes": LINEAR, "source": "external|tape|signal:Note", "slots": "memory"}
    | {"emits": AFFINE, "may_emit": NOTE, "calls": "auth.x", "external": "mcp://x"},
    connections=[send("b", AFFINE, "acme.x", delivery="exactly_once"), send("b", NOTE, name="d")],
)


def without_x(*findings, **fields):
    """The phase `x`, which has these fields, is removed."""
    old = loop("a:retrieve > b x", "b > c", phase("x > c", **fields), "c > a")
    gone = finds("phase-removed", "/phases"), finds("phase-cut-off", "/phases")
    return case(old, chain(), *gone, *findings)


def two_emitters(**fields):
    """`b` always emits and sends the token, and `c` sends it too."""
    connections = [send("b", AFFINE), send("c", AFFINE, "acme.x", name="d")]
    phases = "a:retrieve > b", phase("b > c", emits=AFFINE), phase("c > a", **fields)
    return loop(*phases, connections=connections)


def only_b_emits(*connections):
    return chain({"connections": list(connections)}, may_emit=AFFINE)


def both(known, **fields):
    """A case by name, with these fields on both versions."""
    return KNOWN[known]._replace(old=KNOWN[known].old | fields, new=KNOWN[known].new | fields)


FACETS = {
    "a token that never had a schema has no change of schema": registered(
        {"linearity": "affine"},
        {"linearity": "unrestricted"},
        finds("linearity-relaxed", f"/tokens/{NOTE}", "a b c"),
        changes=[("linearity", None, f"{NOTE} linearity", "affine", "unrestricted")],
    ),
    "a changed payload is shown on a run that emits it": registered(
        payload("invariant", "x"),
        payload("invariant"),
        finds("payload-changed", f"/tokens/{NOTE}/payload_schema", "a b c"),
    ),
    "a fallback of another type is not lost": cadence(
        paced("manual", IDLE),
        paced("manual", paced("manual")),
        finds("cadence-changed", "/cadence/fallback/type"),
    ),
    "a break outweighs what is undecided": case(
        chain({"cadence": paced("event", filter="n > 1")}, emits=AFFINE),
        chain({"cadence": paced("event", filter="n ~ 1")}),
        finds("incomparable-change", "/cadence/params/filter"),
        finds("output-removed", B),
        cadence="pending",
    ),
    "a degraded loop replaces itself": case(PLAIN, PLAIN, bump="none", **DEGRADED),
    "a fork becomes a choice": case(
        loop("a:retrieve > b x", *(phase(f"{p} > c", parallel=True) for p in "bx"), "c > a"),
        CHOICE,
        finds("fork-changed", "/phases/0/id", old="a fork", new="a choice"),
    ),
    "a custom phase becomes an act": case(
        chain(kind="custom", custom_kind="vote"),
        chain(),
        finds("phase-kind-changed", f"{B}/kind", field="kind"),
    ),
    "a source goes while an effect does": case(
        chain(source="external", calls="auth.x"),
        chain(),
        finds("source-removed", B, field="inputs.from"),
    ),
    "an added phase may have any requires_kappa": case(
        chain(), loop("a:retrieve > b", "b > x", phase("x > c", kappa="large"), "c > a")
    ),
    "a token that was affine is dropped and tightened": case(
        chain(takes=NOTE),
        chain(),
        options={
            "old_tokens": {"tokens": {NOTE: {"linearity": "affine"}}},
            "tokens": {"tokens": {NOTE: {}}},
        },
    ),
    "an output is added beside another": case(
        chain(emits=AFFINE), chain(emits=f"{AFFINE} {LINEAR}"), brings="linear-token-lost"
    ),
    "a connection is held to its own phase": case(
        two_emitters(may_emit=AFFINE), two_emitters(may_emit=AFFINE), bump="none"
    ),
    "even one that never had anything to send": case(two_emitters(), two_emitters(), bump="none"),
    "connections to other loops make up for nothing": case(
        sending("x > 0"),
        sending(
            *(ELSEWHERE | {"when": when} for when in (None, "x > 0", "it rains")),
            "x > 5",
        ),
        finds("connection-narrowed", "/connections/3/emit_condition", new="x > 5"),
        brings="affine-token-overused",
    ),
    "only the connection that never fired is let off": case(
        sending("it rains", ELSEWHERE | {"when": "kappa < 0"}),
        sending("it pours", ELSEWHERE),
        finds("incomparable-change", WHEN),
        outputs="pending",
    ),
    "only a condition that is in doubt is named": case(
        sending(None),
        sending("it rains", "kappa == 0", ELSEWHERE | {"when": "it pours"}),
        finds("incomparable-change", WHEN),
        outputs="pending",
    ),
    "a connection moves to the entry": case(branching(None), branching({"emitter": "a"})),
    "a connection moves along its own branch": case(
        sending(None, shape=LONG_BRANCH), sending({"emitter": "y"}, shape=LONG_BRANCH)
    ),
    "a bypass names only the phases that send there": case(
        branching({"emitter": "a"}),
        branching({"delivery": "at_most_once"}, ELSEWHERE | {"emitter": "c"}),
        finds("connection-bypassed", "/connections/0/token", new=["b"]),
    ),
    "a spare connection may have nothing to send": case(
        only_b_emits(send("b", AFFINE, when="x > 1")),
        only_b_emits(send("b", AFFINE, when="x > 0"), send("c", AFFINE, name="d")),
        brings="connection-token-not-emitted",
    ),
    "nor is it blamed for a narrower condition": case(
        only_b_emits(send("b", AFFINE)),
        only_b_emits(*(send(p, AFFINE, when="kappa > 0", name=p) for p in "bc")),
        finds("connection-narrowed", WHEN),
        brings="connection-token-not-emitted",
    ),
    "the weak delivery is the one that is named": case(
        branching({"emitter": "a", "delivery": "exactly_once"}),
        branching(
            {"emitter": "x", "delivery": "exactly_once"},
            ELSEWHERE | {"delivery": "at_most_once"},
            {"delivery": "at_least_once"},
        ),
        finds("delivery-weakened", DELIVERY.replace("0", "2"), new="at_least_once"),
        brings="affine-token-overused",
    ),
    **{
        f"the filter `{new}` of another type of cadence": cadence(
            paced("event", filter="n >= 0"),
            paced("manual", filter=new),
            finds("cadence-changed", "/cadence/type"),
        )
        for new in ("n > 0", "it rains")
    },
}
DEPENDANTS = {
    "a neighbour with every feature, and no stake": among("an invariant is dropped", BUSY),
    "a listener to a removed phase has that reason alone": among(
        without_x(
            finds("output-removed", "/phases"),
            finds("linear-token-dropped", "/phases"),
            emits=LINEAR,
        ),
        LINEAR_LISTENER,
        ", but `x` was removed",
    ),
    "and so it has if the token was only possible": among(
        without_x(finds("linear-token-dropped", "/phases"), may_emit=LINEAR),
        LINEAR_LISTENER,
        ", but `x` was removed",
    ),
    "a listener to a linear output has one reason": among(
        "a linear token is no longer emitted",
        LINEAR_LISTENER,
        ", but it is no longer always emitted",
    ),
    "a listener to another loop": among(
        "an output is removed", other({"takes": AFFINE, "source": "loop:acme.x"})
    ),
    "a loop does not break itself as a receiver": case(
        sending({"to": MAIN}), sending(), finds("connection-removed", "/connections")
    ),
    "nor as a listener": case(
        chain(emits=AFFINE, takes=AFFINE, source=f"loop:{MAIN}"),
        chain(takes=AFFINE, source=f"loop:{MAIN}"),
        finds("output-removed", B),
        brings="wait-never-answered",
    ),
    "nor as a sender": both("a kind changes", connections=[send("c", AFFINE, MAIN, to_phase="b")]),
    "nor as its own inner loop": both("no run is left", nesting=nests(MAIN)),
    "a sender to another phase than the removed one": among(
        without_x(takes=AFFINE, source="loop:acme.other"), sender(to_phase="c")
    ),
    "a sender that the removed phase did not listen to": among(
        without_x(source="loop:acme.x"), sender()
    ),
    "a sender to a phase whose new input the loop makes": among(
        case(
            chain(),
            loop(phase("a:retrieve > b", emits=LINEAR), phase("b > c", takes=LINEAR), "c > a"),
            finds("input-added", f"{B}/inputs/tokens/0"),
        ),
        sender(to_phase="b"),
    ),
    "a sender that is still listened to": among(
        case(
            chain(source="external|loop:acme.other"),
            chain(source="loop:acme.other"),
            finds("source-removed", f"{B}/inputs/from"),
        ),
        sender(to_phase="b"),
    ),
    "a sender that still starts the loop": among(
        both("an invariant is dropped", cadence=SIGNAL), sender()
    ),
    "a sender that never did": among(
        cadence(
            paced("manual", token=AFFINE), paced("idle"), finds("cadence-changed", "/cadence/type")
        ),
        sender(),
    ),
    "a loop that is started by another phase": among("an output is removed", watcher("c")),
    "a loop that is started by a phase that stays": among("a phase is removed", watcher("b")),
    **{
        f"a loop that is started by another {name}": among(
            "an output is removed",
            other(cadence=paced("cross_loop_signal", **WATCHING | {name: value})),
        )
        for name, value in {"token": LINEAR, "from_loop": "acme.x"}.items()
    },
    "a loop that watches that phase in another loop": among(
        "a phase is removed",
        other(cadence=paced("cross_loop_signal", **SIGNALLED | {"from_phase": "x"})),
    ),
    "a loop that no signal starts": among(
        "an output is removed", other(cadence=paced("manual", **WATCHING))
    ),
    "a loop that waits for an end that still comes": among(
        "an invariant is dropped", other(nesting=nests(MAIN))
    ),
    "a loop that waits for another's end": among(
        "no run is left", other(nesting=nests("acme.x")), brings="stuck-cycle"
    ),
    "a loop that waits for another's stability": among(
        "an output is removed", other(nesting=nests("acme.x", wait="until_stable"))
    ),
}
CASES = FACETS | DEPENDANTS
