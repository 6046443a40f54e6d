"""T22."""

from ...builders import loop, nests, phase, send
from .case import START, case, cloudevent, event, finds, trace

K, SIGNAL, AFFINE = "TopologyContext", "OutcomeSignal", "ConsolidationEvent"
LATER = {"as_of": START + 10 * 86400}
MAIN, OTHER, THIRD = "acme.main", "acme.other", "acme.third"


def registry(linearity, **fields):
    return {"tokens": {"tokens": {"acme.v1.Note": {"linearity": linearity, **fields}}}}


def sender(*targets, **fields):
    sends = [send("a", SIGNAL, to, name=to, **fields) for to in targets or [OTHER]]
    return loop("a:retrieve > b", "b > a", connections=sends)


def receiver(name=OTHER, **fields):
    return loop(phase("r:retrieve > r", **fields), "idle >", closure="r r", name=name)


def sent(token_spec, at=None, name="s"):
    return trace(event("a", emits=token_spec), "b", name=name, loop=MAIN, at=at)


def received(token_spec, at=None, name="r", loop=OTHER):
    return trace(event("r", takes=token_spec), name=name, loop=loop, at=at)


def both_ways(name, build):
    """A case with token ids, and the same one without."""
    return {f"{name}, by id": build("#k"), f"{name}, in order": build("")}


def plain(*events):
    return list(events)


CASES = {
    **both_ways(
        "used once",
        lambda k: case(plain(event("a", emits=K + k), event("b", takes=K + k)), T22="pass"),
    ),
    **both_ways(
        "used twice",
        lambda k: case(
            plain(event("a", emits=K + k), event("b", takes=K + k), event("c", takes=K + k)),
            finds(
                "token-duplicated", 2, "a b c", fault="duplicated", token=K, token_id=k[1:] or None
            ),
            summary={"subjects": [(None, None)], "traces": (0, 1, 0, 0)},
        ),
    ),
    **both_ways(
        "used twice by one event",
        lambda k: case(
            plain(event("a", emits=AFFINE + k), event("b", takes=f"{AFFINE}{k} {AFFINE}{k}")),
            finds("token-duplicated", 1),
        ),
    ),
    **both_ways(
        "lost in a complete log",
        lambda k: case(
            plain(event("a", emits=K + k)), finds("token-lost", 0, fault="lost", trace_id=None)
        ),
    ),
    **both_ways(
        "within its TTL",
        lambda k: case(
            plain(event("a", 0, emits=K + k), event("b", 60)),
            T22="pending",
            pending=["within its TTL"],
        ),
    ),
    **both_ways(
        "past its TTL",
        lambda k: case(plain(event("a", 0, emits=K + k), event("b", 61)), finds("token-lost", 0)),
    ),
    **both_ways(
        "affine and unused", lambda k: case(plain(event("a", 0, emits=AFFINE + k)), T22="pass")
    ),
    **both_ways(
        "late",
        lambda k: case(
            plain(event("a", 0, emits=K + k), event("b", 60.5, takes=K + k)),
            finds("token-late", 1, fault="late", age_seconds=60.5, ttl_seconds=60),
        ),
    ),
    **both_ways(
        "just in time",
        lambda k: case(plain(event("a", 0, emits=K + k), event("b", 60, takes=K + k)), T22="pass"),
    ),
    **both_ways(
        "never emitted",
        lambda k: case(
            plain(event("b", takes=K + k)), finds("token-unmatched", 0, fault="unmatched")
        ),
    ),
    **both_ways(
        "never emitted in a cut log",
        lambda k: case(plain(event("b", takes=K + k)), options={"partial": True}, T22="pending"),
    ),
    **both_ways(
        "a failed event consumes nothing",
        lambda k: case(
            plain(event("a", emits=K + k), event("b!", takes=K + k), event("b", takes=K + k)),
            T22="pass",
        ),
    ),
    **both_ways(
        "handed over",
        lambda k: case(
            sender(), receiver(), received(SIGNAL + k, 9), sent(SIGNAL + k, 0), T22="pass"
        ),
    ),
    **both_ways(
        "handed over with no times",
        lambda k: case(sender(), receiver(), received(SIGNAL + k), sent(SIGNAL + k), T22="pass"),
    ),
    **both_ways(
        "handed over between clocks that differ",
        lambda k: case(
            sender(), receiver(), received(SIGNAL + k, 0), sent(SIGNAL + k, 5), T22="pass"
        ),
    ),
    **both_ways(
        "handed to a loop that is not in the log",
        lambda k: case(sender(), sent(SIGNAL + k, 0), options=LATER, pending=["sent to a loop"]),
    ),
    **both_ways(
        "handed to a loop that never took it",
        lambda k: case(
            sender(), receiver(), sent(SIGNAL + k), received(""), finds("token-lost", 0)
        ),
    ),
    **both_ways(
        "from a loop that is not in the log",
        lambda k: case(receiver(), sender(), received(SIGNAL + k), pending=["arrives from"]),
    ),
    **both_ways(
        "from a loop that never sent it",
        lambda k: case(
            receiver(source=f"signal:{SIGNAL}"),
            sender(to_phase="r"),
            received(SIGNAL + k),
            sent(""),
            finds("token-unmatched", 0),
        ),
    ),
    **both_ways(
        "redelivered",
        lambda k: case(
            receiver(idempotent=True),
            sender(),
            sent(SIGNAL + k, 0),
            received(SIGNAL + k, 2),
            received(SIGNAL + k, 3, "again"),
            finds("token-redelivered", 3),
            T22="pass",
        ),
    ),
    **both_ways(
        "redelivered to a phase that is not idempotent",
        lambda k: case(
            receiver(),
            sender(),
            sent(SIGNAL + k, 0),
            received(SIGNAL + k, 3, "again"),
            received(SIGNAL + k, 2),
            finds("token-duplicated", 2, trace_id="again"),
        ),
    ),
    **both_ways(
        "a relevant token is used freely, but used",
        lambda k: case(
            plain(
                event("a", emits=f"acme.v1.Note{k}"), *[event("b", takes=f"acme.v1.Note{k}")] * 2
            ),
            trace(event("a", emits="acme.v1.Note#other")),
            finds("token-lost", 3),
            options=registry("relevant"),
        ),
    ),
    **both_ways(
        "a conditional connection may keep it",
        lambda k: case(
            sender(when="kappa > 0"),
            trace(event("a", emits=SIGNAL + k), event("b", takes=SIGNAL + k)),
            T22="pass",
        ),
    ),
    **both_ways(
        "sent to the next iteration",
        lambda k: case(
            sender(MAIN),
            trace(event("a", emits=SIGNAL + k), "b", at=0),
            trace(event("a", takes=SIGNAL + k), "b", at=9, name="u"),
            T22="pass",
        ),
    ),
    **both_ways(
        "asked of an inner loop, which answers",
        lambda k: case(
            loop("a:retrieve > b", "b > a", nesting=nests(OTHER, wait="fire_forget")),
            receiver(),
            trace(
                event("a", emits=f"DeliberationRequest{k}"),
                event("b", takes=f"DeliberationResult{k * 2} {AFFINE}{k * 3}"),
                loop=MAIN,
            ),
            trace(
                event(
                    "r",
                    takes=f"DeliberationRequest{k}",
                    emits=f"DeliberationResult{k * 2} {AFFINE}{k * 3}",
                ),
                loop=OTHER,
            ),
            T22="pass",
        ),
    ),
    **both_ways(
        "each use of a relevant token must be in time",
        lambda k: case(
            plain(event("a", 0, emits=f"acme.v1.Note{k}")),
            plain(*(event("b", at, takes=f"acme.v1.Note{k}") for at in (1, 2))),
            finds("token-late", 2),
            options=registry("relevant", ttl_ms=1500),
        ),
    ),
    "an unrestricted token has no rules": case(
        plain(
            event("a", emits="acme.v1.Note#1 acme.v1.Note#2"),
            *[event("b", takes="acme.v1.Note#1")] * 2,
        ),
        options=registry("unrestricted"),
        T22="pass",
    ),
    "an unregistered token is linear, and never expires": case(
        plain(
            event("a", 0, emits="acme.v1.Note#1 acme.v1.Note#2"),
            event("b", 1, takes="acme.v1.Note#1 acme.v1.Note#1"),
        ),
        finds("unregistered-trace-token", 0),
        finds("token-duplicated", 1),
        options=LATER,
        pending=["no TTL"],
    ),
    "a misspelt token": case(
        plain(event("a", emits="outcome_signal"), event("b", takes="outcome_signal")),
        finds("unregistered-trace-token", 0, nearest=SIGNAL),
    ),
    "an untimed emission ages with its trace": case(
        trace(event("a", seq=1, emits=K), event("b", 0, seq=2)),
        trace(event("a", seq=1, emits=K), event("b", 99, seq=2), name="u"),
        finds("token-lost", 0),
        pending=["within its TTL"],
    ),
    "an event cannot use what it emits": case(
        plain(event("a", 0, takes=f"{K}#k", emits=f"{K}#k")), finds("token-unmatched", 0)
    ),
    "ids are text, compared exactly": case(
        plain(
            event("a", emits=[{"token": K, "id": 2**64}, {"token": K, "id": 2**64 + 1}]),
            event("b", takes=f"{K}#{2**64}"),
        ),
        finds("token-lost", 0, token_id=str(2**64 + 1)),
    ),
    "ids match across traces, and order does not": case(
        trace(event("a", emits=f"{K}#k {SIGNAL}")),
        trace(event("b", takes=f"{K}#k {SIGNAL}"), name="u"),
        finds("token-lost", 0, token=SIGNAL),
        finds("token-unmatched", 1, token=SIGNAL),
    ),
    "one id emitted twice is one token": case(
        trace(*[event("a", emits=f"{K}#1 {K}#2")] * 2, event("b", takes=f"{K}#1")),
        finds("token-lost", 0, token_id="2"),
    ),
    "used long before its emission": case(
        trace(event("b", 0, takes=f"{K}#k")),
        trace(event("a", 6, emits=f"{K}#k"), name="u"),
        finds("token-unmatched", 0),
    ),
    "used before its emission, by order alone": case(
        plain(event("b", takes=f"{K}#k"), event("a", emits=f"{K}#k")), finds("token-unmatched", 0)
    ),
    "used by a loop that it was not sent to": case(
        sender(),
        receiver(),
        receiver(THIRD),
        sent(f"{SIGNAL}#k"),
        received(f"{SIGNAL}#k", loop=THIRD),
        finds("token-unmatched", 2),
    ),
    "redelivered where delivery is exact": case(
        receiver(idempotent=True),
        sender(delivery="exactly_once"),
        loop(name=THIRD, connections=[send("a", SIGNAL)]),
        sent(f"{SIGNAL}#k"),
        received(f"{SIGNAL}#k {SIGNAL}#k"),
        finds("token-duplicated", 2),
    ),
    "redelivered by a loop that is not in the log": case(
        receiver(refinements={"idempotent": True}),
        sender(delivery="at_least_once"),
        received(f"{SIGNAL}#k {SIGNAL}#k"),
        finds("token-redelivered", 0),
        pending=["arrives from"],
    ),
    "first in, first out": case(
        plain(event("a", 0, emits=K), event("a", 50, emits=K), event("b", 70, takes=K)),
        finds("token-late", 2, age_seconds=70),
        finds("token-lost", 1),
        options=LATER,
    ),
    "a second use takes nothing from the next run": case(
        plain(
            *(event("p", emits=K) if step == "E" else event("p", takes=K) for step in "UEUUEUEEUUU")
        ),
        finds("token-unmatched", 0),
        finds("token-duplicated", 3),
        finds("token-duplicated", 10),
    ),
    "an event consumes before it emits": case(
        plain(event("a", takes=K, emits=K)), finds("token-unmatched", 0), finds("token-lost", 0)
    ),
    "an inbox is first in, first out": case(
        sender(),
        receiver(),
        sent(SIGNAL, 10, "second"),
        sent(SIGNAL, 0),
        received(SIGNAL, 20),
        finds("token-lost", 0, trace_id="second"),
        options=LATER,
    ),
    "an inbox that an unseen loop fills too": case(
        receiver(),
        sender(),
        loop(name=THIRD, connections=[send("a", SIGNAL)]),
        sent(SIGNAL),
        received(f"{SIGNAL} {SIGNAL}"),
        pending=["arrives from"],
    ),
    "two targets share an inbox": case(
        sender(OTHER, THIRD),
        receiver(),
        receiver(THIRD),
        sent(f"{SIGNAL} {SIGNAL}"),
        received(SIGNAL),
        received(SIGNAL, loop=THIRD),
        T22="pass",
    ),
    "a loop's own token is not taken from its inbox": case(
        loop("r:retrieve > s", "s > t", "t > r", name=OTHER),
        sender(to_phase="r"),
        sent(f"{SIGNAL} {SIGNAL}"),
        trace(
            *(event("r", takes=SIGNAL), event("s", emits=SIGNAL), event("t", takes=SIGNAL)),
            *(event("r", takes=SIGNAL), event("s", emits=SIGNAL), "t"),
            *(event("r", takes=SIGNAL), "s t"),
            loop=OTHER,
        ),
        T22="pass",
    ),
    "nor is its second use": case(
        loop("r:retrieve > s", "s > r", name=OTHER),
        sender(to_phase="r"),
        sent(SIGNAL),
        trace(event("r", emits=SIGNAL), event("s", takes=f"{SIGNAL} {SIGNAL}"), loop=OTHER),
        finds("token-duplicated", 3),
        finds("token-lost", 0),
    ),
    "an id on one side only": case(
        plain(event("a", emits=f"{K}#k {SIGNAL}"), event("b", takes=f"{K} {SIGNAL}#s")), T22="pass"
    ),
    "an id on one side of a hand-over": case(
        sender(), receiver(), sent(SIGNAL), received(f"{SIGNAL}#k"), T22="pass"
    ),
    "an id on the other side of a hand-over": case(
        sender(), receiver(), sent(f"{SIGNAL}#k"), received(SIGNAL), T22="pass"
    ),
    "two ids never match": case(
        trace(event("a", emits=f"{K}#1"), event("b", takes=f"{K}#2")),
        trace(event("a", emits=K), event("b", takes=K), name="u"),
        finds("token-lost", 0),
        finds("token-unmatched", 1),
    ),
    "a named loop with no manifest": case(
        trace(event("a", emits=f"{K}#1", takes=f"{K}#2"), loop=MAIN),
        finds("events-without-manifest", 0),
        pending=["no manifest"],
    ),
    "it may only emit": case(
        trace(event("a", emits=K), loop=MAIN),
        finds("events-without-manifest", 0),
        pending=["no manifest"],
    ),
    "it may only use": case(
        trace(event("a", takes=K), loop=MAIN),
        finds("events-without-manifest", 0),
        pending=["no manifest"],
    ),
    "it still uses a token once": case(
        trace(event("a", takes=f"{K}#k {K}#k"), loop=MAIN),
        finds("events-without-manifest", 0),
        finds("token-duplicated", 0),
    ),
    "a bare CloudEvent": case(sender(), [cloudevent(SIGNAL, "k")], options=LATER, pending=["bare"]),
    "a bare CloudEvent that is consumed": case(
        sender(), receiver(), [cloudevent(SIGNAL, "k")], received(f"{SIGNAL}#k", 1), T22="pass"
    ),
    "a phase event says more than its CloudEvent": case(
        sender(),
        receiver(),
        [cloudevent(SIGNAL, "k")],
        sent(f"{SIGNAL}#k", 1),
        received("", 2),
        finds("token-lost", 1),
        options=LATER,
        pending=[],
    ),
    "a signal from nobody in the audit": case(
        receiver(source=f"signal:{SIGNAL}"), received(SIGNAL), pending=["arrives from"]
    ),
    "a token from a named source": case(
        receiver(source=f"loop:{MAIN}"), received(SIGNAL), pending=["arrives from"]
    ),
    "a token from outside, beside a sender": case(
        receiver(source="external", takes=SIGNAL),
        sender(),
        sent(""),
        received(SIGNAL),
        pending=["arrives from"],
    ),
    "a token for one phase of the target": case(
        receiver(), sender(to_phase="r"), received(SIGNAL), pending=["arrives from"]
    ),
    "an answer from an unseen inner loop": case(
        loop("a:retrieve > b", "b > a", nesting=nests(OTHER)),
        trace("a", event("b", takes="DeliberationResult")),
        pending=["arrives from"],
    ),
    "a request from an unseen outer loop": case(
        loop(nesting=nests(parent=OTHER)),
        trace(event("a", takes="DeliberationRequest"), "b"),
        pending=["arrives from"],
    ),
    "the dialect's own token names": case(
        {
            **{key: value for key, value in loop("a:retrieve", "b").items() if key != "closure"},
            "substrates": [],
            "cross_loop_signals": {"emits": [{"token": "Note", "to": f"loop:{OTHER}"}]},
        },
        trace(event("a", emits="acme.v1.Note"), "b"),
        options=registry("linear"),
        pending=["sent to a loop"],
    ),
}
