"""Near misses of T22: each case turns on a single condition of a rule."""

from ...builders import loop, nests, phase, send
from .case import case, cloudevent, event, finds, trace
from .token_cases import (
    AFFINE,
    LATER,
    MAIN,
    OTHER,
    SIGNAL,
    THIRD,
    K,
    plain,
    received,
    receiver,
    registry,
    sender,
    sent,
)

NAMED, TWICE = f"{SIGNAL}#k", f"{SIGNAL}#k {SIGNAL}#k"
FOURTH = "acme.fourth"
EXACT_AND_LOOSE = loop(
    connections=[send("a", SIGNAL, delivery="exactly_once"), send("a", SIGNAL, THIRD, name="d")]
)
TWO_PHASES = loop("r:retrieve > s", phase("s > r", idempotent=True), name=OTHER)
NESTING = loop(nesting=nests(OTHER, wait="fire_forget"))


def emitter(name, to):
    return loop(name=name, connections=[send("a", SIGNAL, to)])


def emitted_by(name, token_spec):
    return trace(event("a", emits=token_spec), "b", name=name, loop=name)


def steps(phases, **fields):
    """`"r? s! r"` takes the token in r, emits it in s, and does neither in r."""
    deeds = {"?": "takes", "!": "emits"}
    events = (event(p[0], **{deeds[each]: SIGNAL for each in p[1:]}) for p in phases.split())
    return trace(*events, **fields)


def unmatched(*manifests, token_spec=SIGNAL):
    return case(*manifests, received(token_spec), finds("token-unmatched", 0))


REPEATS = {
    "redelivered, where only another target allows it": case(
        receiver(idempotent=True),
        EXACT_AND_LOOSE,
        emitter(FOURTH, OTHER),
        receiver(THIRD),
        sent(NAMED),
        received(TWICE),
        emitted_by(FOURTH, f"{SIGNAL}#j"),
        received(f"{SIGNAL}#j", name="j"),
        finds("token-duplicated", 2),
    ),
    "the same, from a loop that is not in the log": case(
        receiver(idempotent=True), EXACT_AND_LOOSE, received(TWICE), finds("token-duplicated", 0)
    ),
    "redelivered, where the emitter has no manifest": case(
        receiver(idempotent=True),
        sender(),
        emitted_by(THIRD, NAMED),
        received(NAMED),
        received(NAMED, name="again"),
        finds("events-without-manifest", 0),
        finds("token-redelivered", 3, related=["first used here /2"]),
    ),
    "a second use by another phase is no redelivery": case(
        TWO_PHASES,
        sender(),
        sent(f"{NAMED} {SIGNAL}#j"),
        trace(
            *(event("r", takes=NAMED), event("s", takes=f"{NAMED} {SIGNAL}#j")),
            *(event("r", takes=f"{SIGNAL}#j"), "s"),
            loop=OTHER,
        ),
        finds("token-duplicated", 3),
        finds("token-duplicated", 4),
    ),
    "nor is one by another loop": case(
        receiver(idempotent=True),
        receiver(THIRD),
        sender(OTHER, THIRD),
        sent(NAMED, 0),
        received(NAMED, 2, loop=THIRD),
        received(NAMED, 3),
        finds("token-duplicated", 3),
    ),
    "a late repeat is only a repeat": case(
        plain(event("a", 0, emits=f"{K}#k"), *(event("b", at, takes=f"{K}#k") for at in (1, 99))),
        finds("token-duplicated", 2),
    ),
    "each repeat points to the first use": case(
        plain(event("a", emits=NAMED), *[event("b", takes=NAMED)] * 3),
        *(finds("token-duplicated", n, related=["first used here /1"]) for n in (2, 3)),
    ),
}
MATCHES = {
    "a late token points to its emission": case(
        plain(event("a", 0, emits=K), event("b", 99, takes=K)),
        finds("token-late", 1, related=["emitted here /0"]),
    ),
    "an early one too": case(
        plain(event("b", takes=NAMED), event("a", emits=NAMED)),
        finds("token-unmatched", 0, related=["emitted here /1"]),
    ),
    "with a time at one end only, it is neither": case(
        trace(event("a", emits=f"{K}#1", takes=f"{K}#2")),
        trace(event("b", 0, emits=f"{K}#2", takes=f"{K}#1"), name="u"),
        T22="pass",
    ),
    "a token that is out of sight is not waiting too": case(
        sender(), sent(SIGNAL, 0), pending=["sent to a loop"]
    ),
    "a signal shows nothing of what its loop took": case(
        sender(),
        sent(SIGNAL),
        [cloudevent(AFFINE, "k", OTHER)],
        finds("events-without-manifest", 2),
        pending=["sent to a loop"],
    ),
    "a bare CloudEvent of an unknown loop has one doubt": case(
        [cloudevent(SIGNAL, "k")], finds("events-without-manifest", 0), pending=["bare"]
    ),
    "a use by an unnamed loop may be the addressee's": case(
        sender(),
        receiver(),
        sent(NAMED),
        received(NAMED, loop=None),
        finds("events-without-manifest", 2),
    ),
    "a CloudEvent that was published twice": case(
        sender(),
        receiver(),
        [cloudevent(SIGNAL, "k", at=at) for at in (0, 30)],
        received(NAMED, 1),
        T22="pass",
    ),
    "a failed use spends no token": case(
        plain(event("a", emits=f"{K}#k {SIGNAL}"), event("b!", takes=f"{K}#k {NAMED}")),
        finds("token-lost", 0),
        finds("token-lost", 0),
    ),
    "nor is it evidence": case(plain(event("b!", takes=K)), T22="pending"),
    "an id that is emitted twice serves one nameless use": case(
        plain(*[event("a", emits=NAMED)] * 2, *[event("b", takes=SIGNAL)] * 2),
        finds("token-duplicated", 3),
    ),
    "an id that is used twice takes one nameless token": case(
        plain(event("a", emits=f"{SIGNAL} {SIGNAL}"), event("b", takes=TWICE)),
        finds("token-duplicated", 1),
        finds("token-lost", 0),
    ),
    "a use that its id has matched takes no other token": case(
        plain(event("a", emits=f"{NAMED} {SIGNAL}"), event("b", takes=NAMED)),
        finds("token-lost", 0, token_id=None),
    ),
    "a new id is not a second use": case(
        plain(event("a", emits=SIGNAL), event("b", takes=SIGNAL), event("c", takes=NAMED)),
        finds("token-unmatched", 2),
    ),
}
QUEUES = {
    "loops with different senders have different inboxes": case(
        *(sender(), receiver(), emitter(FOURTH, THIRD), receiver(THIRD)),
        *(sent(SIGNAL), received(""), emitted_by(FOURTH, SIGNAL)),
        received(f"{SIGNAL} {SIGNAL}", loop=THIRD),
        finds("token-lost", 0),
        finds("token-duplicated", 5),
    ),
    "only the sending phase fills the inbox": case(
        sender(),
        receiver(),
        steps("a! b!", loop=MAIN),
        received(f"{SIGNAL} {SIGNAL}"),
        finds("token-lost", 1),
        finds("token-duplicated", 2),
    ),
    "only the addressee empties it": case(
        *(sender(), receiver(), receiver(THIRD), sent(SIGNAL), received("")),
        received(SIGNAL, loop=THIRD),
        finds("token-lost", 0),
        finds("token-unmatched", 3),
    ),
    "a loop that sends to itself takes the oldest": case(
        sender(MAIN),
        steps("a! b", at=0, name="u"),
        steps("a! b?", at=5),
        finds("token-lost", 2),
        options=LATER,
    ),
    "a loop keeps only the token that it uses": case(
        sender(when="kappa > 0"),
        receiver(),
        steps("a! b a! b? a! b", loop=MAIN),
        received(f"{SIGNAL} {SIGNAL}"),
        T22="pass",
    ),
    "a token that is kept is not sent too": case(
        sender(when="kappa > 0"),
        receiver(),
        steps("a! b?", loop=MAIN),
        received(SIGNAL),
        finds("token-unmatched", 2),
    ),
    "a use before a loop's own token takes from its inbox": case(
        *(TWO_PHASES, sender(to_phase="r"), sent(SIGNAL)),
        steps("r s?! r s?", loop=OTHER),
        T22="pass",
    ),
    "each of its own tokens supplies the next use": case(
        *(TWO_PHASES, sender(to_phase="r"), sent(SIGNAL)),
        steps("r? s! r? s! r? s", loop=OTHER),
        T22="pass",
        pending=[],
    ),
}
ROUTES = {
    "a connection carries the token that it names, and no longer name": case(
        sender(),
        sent(f"acme.v1.{SIGNAL}"),
        finds("unregistered-trace-token", 0),
        finds("token-lost", 0),
    ),
    "in the dialect, it carries no other": case(
        {
            **{key: value for key, value in loop("a:retrieve", "b").items() if key != "closure"},
            "substrates": [],
            "cross_loop_signals": {"emits": [{"token": "Memo", "to": f"loop:{OTHER}"}]},
        },
        sent("acme.v1.Note"),
        finds("token-lost", 0),
        options=registry("linear"),
    ),
    "a connection to no loop sends nothing": case(sender(""), sent(SIGNAL), finds("token-lost", 0)),
    "an inner loop answers only with a result or a consolidation": case(
        NESTING,
        receiver(),
        trace(event("r", emits=NAMED), loop=OTHER),
        trace(event("a", takes=NAMED), "b", loop=MAIN),
        finds("token-unmatched", 1),
    ),
    "only an inner loop answers with no connection": case(
        loop(),
        receiver(),
        trace(event("r", emits=f"{AFFINE}#k"), loop=OTHER),
        trace(event("a", takes=f"{AFFINE}#k"), "b", loop=MAIN),
        finds("token-unmatched", 1),
    ),
    "and only if no connection sends the answer elsewhere": case(
        NESTING,
        receiver() | {"connections": [send("r", AFFINE, THIRD)]},
        trace(event("r", emits=f"{AFFINE}#k"), loop=OTHER),
        trace(event("a", takes=f"{AFFINE}#k"), "b", loop=MAIN),
        finds("token-unmatched", 1),
    ),
    "an unseen inner loop explains no other token": unmatched(
        receiver() | {"nesting": nests(THIRD, trigger="phase:r")}
    ),
    "nor does a connection to another loop": unmatched(receiver(), sender(THIRD, to_phase="r")),
    "nor do another phase's sources": unmatched(
        loop(
            "r:retrieve > r",
            phase("s >", source=f"loop:{MAIN}"),
            phase("t >", source="external", takes=SIGNAL),
            closure="r r",
            name=OTHER,
        )
    ),
    "a phase that takes it from nowhere": unmatched(receiver(takes=SIGNAL)),
    "a phase that takes something else from outside": unmatched(receiver(source="external")),
    "a phase whose loop makes it": unmatched(
        receiver(source="external", takes=SIGNAL, may_emit=SIGNAL)
    ),
}
CASES = REPEATS | MATCHES | QUEUES | ROUTES
