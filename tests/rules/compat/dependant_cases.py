"""Which other loops a break reaches. Each case has a bystander, which must not be named."""

from ...builders import AFFINE, LINEAR, loop, nests, phase, send
from ..loop.case import finds
from . import facet_cases, token_cases
from .case import case, chain
from .facet_cases import CHOICE, B
from .token_cases import NOTE, SIGNALLED, paced

MAIN = "acme.main"
BYSTANDER = chain(
    {"name": "acme.bystander", "connections": [send("c", "ReputationUpdate", MAIN, to_phase="c")]}
)
KNOWN = facet_cases.CASES | token_cases.CASES


def other(fields=None, **loop_fields):
    return chain({"name": "acme.other", **loop_fields}, **(fields or {}))


def sender(token=AFFINE, **fields):
    return other(connections=[send("c", token, MAIN, **fields)])


def watcher(from_phase):
    params = SIGNALLED | {"from_loop": MAIN, "from_phase": from_phase}
    return other(cadence=paced("cross_loop_signal", **params))


def among(known, neighbour, *reasons, brings=None):
    """A case, by name or whole, with one neighbour that it breaks for these reasons."""
    known = KNOWN[known] if isinstance(known, str) else known
    options = known.options | {"manifests": [neighbour, BYSTANDER]}
    known = known if brings is None else known._replace(brings=sorted(brings.split()))
    return known._replace(options=options, breaks={"acme.other": list(reasons)} if reasons else {})


def wired(manifest, emitter, token=AFFINE):
    return manifest | {"connections": [send(emitter, token)]}


def wired_case(name, emitter, token=AFFINE):
    known = KNOWN[name]
    return known._replace(
        old=wired(known.old, emitter, token), new=wired(known.new, emitter, token)
    )


def losing_source(source):
    return case(
        chain(source=source, takes=AFFINE),
        chain(takes=AFFINE),
        finds("source-removed", f"{B}/inputs"),
    )


TAKER = other({"takes": AFFINE})
BRINGS = {
    "a connection is removed": "token-not-provided",
    "a connection's token is no longer emitted": "connection-token-not-emitted wait-never-answered",
}
LISTENER = other({"takes": AFFINE, "source": f"loop:{MAIN}"})
X_EMITS = loop("a:retrieve > b x", "b > c", phase("x > c", may_emit=AFFINE), "c > a")
X_TAKES = loop("a:retrieve > b x", "b > c", phase("x > c", takes=AFFINE), "c > a")
SIGNAL = paced("cross_loop_signal", **SIGNALLED)

CASES = {
    "a safe change breaks nobody": among("an input requires less", sender(to_phase="b")),
    "a break that concerns nobody": among("an invariant is dropped", sender(to_phase="b")),
    **{
        f"a receiver, when {name}": among(name, TAKER, f", but {reason}", brings=BRINGS.get(name))
        for name, reason in {
            "a connection is removed": "the connection was removed",
            "a condition is narrowed": "it is sent in fewer cases",
            "a connection's token is no longer emitted": "it is emitted less surely",
            "a connection moves to one branch": "it is sent on fewer runs",
            "delivery falls below the default": "it is delivered less surely",
        }.items()
    },
    "a receiver that lists no token": among(
        "a connection is removed", other(), ", but the connection was removed"
    ),
    "only the highest version of a receiver": among(
        "a connection is removed",
        [TAKER, TAKER | {"version": "1.10.0"}],
        ", but the connection was removed",
        brings="token-not-provided",
    ),
    "a receiver of an output that is now only possible": among(
        wired_case("an output becomes only possible", "b"),
        TAKER,
        ", but it is no longer always emitted",
    ),
    "a listener to a token that is no longer possible": among(
        "a linear token is no longer possible",
        other({"takes": NOTE, "source": f"loop:{MAIN}"}),
        ", but it is no longer emitted",
    ),
    "a receiver from a phase that no longer runs": among(
        wired_case("a phase can no longer run", "x"),
        TAKER,
        ", but `x` no longer runs",
        brings="unreachable-phase",
    ),
    "a receiver of a relaxed token": among(
        wired_case("linear becomes affine", "b", NOTE), other(), ", but its linearity was relaxed"
    ),
    "a listener": among("an output is removed", LISTENER, ", but it is no longer always emitted"),
    "a listener to a removed phase": among(
        KNOWN["a phase is removed"]._replace(old=X_EMITS), LISTENER, ", but `x` was removed"
    ),
    "a taker that does not listen to this loop": among("an output is removed", TAKER),
    "a sender to a removed phase": among(
        "a phase is removed", sender(to_phase="x"), ", but `x` was removed"
    ),
    "a sender to whichever phase took the token": among(
        KNOWN["a phase is removed"]._replace(old=X_TAKES), sender(), ", but `x` was removed"
    ),
    "a sender to a phase of another kind": among(
        "a kind changes", sender(to_phase="b"), ", but `b` is another kind of phase"
    ),
    **{
        f"a sender that came by {source}": among(
            case(chain(source=source), chain(), finds("source-removed", B)),
            sender(**fields),
            f", but `b` no longer accepts {source}",
        )
        for source, fields in {
            f"signal:{AFFINE}": {},
            "loop:acme.other": {},
            "external": {"to_phase": "b"},
        }.items()
    },
    "a sender that came another way": among(
        losing_source("external"), sender(to_phase="b"), brings="wait-never-answered"
    ),
    "a sender whose token is no longer enough": among(
        case(chain(), chain(takes=LINEAR), finds("input-added", f"{B}/inputs/tokens/0")),
        sender(to_phase="b"),
        f", but `b` now also needs {LINEAR}",
        brings="token-not-provided",
    ),
    "a sender that supplies the new input": among(
        "an input requires a token", sender(to_phase="b"), brings="wait-never-answered"
    ),
    "a sender of a linear token that nothing takes": among(
        "a linear token is no longer taken",
        sender(LINEAR),
        ", but no phase takes it now",
        brings="linear-token-lost linear-token-never-taken",
    ),
    "a sender of a changed payload": among(
        "an invariant payload grows", sender(NOTE), ", but its payload changed"
    ),
    "a sender that started the loop": among(
        case(chain({"cadence": SIGNAL}), chain(), finds("cadence-changed", "/cadence/type")),
        sender(),
        ", but that no longer starts the loop",
    ),
    "a loop that is started by an output": among(
        "an output is removed",
        watcher("b"),
        ": its cadence waits for a signal, and it is no longer always emitted",
    ),
    "a loop that is started by a removed phase": among(
        "a phase is removed", watcher("x"), ": its cadence waits for a signal, and `x` was removed"
    ),
    "a loop that waits for the end": among(
        "no run is left",
        other(nesting=nests(MAIN)),
        ": it waits for that inner loop, which no longer ends",
        brings="stuck-cycle",
    ),
    "a loop that waits for stability": among(
        "an output is removed",
        other(nesting=nests(MAIN, wait="until_stable")),
        ": it waits for that inner loop's ConsolidationEvent, and it is no longer always emitted",
    ),
    "an invalid neighbour is not vouched for": case(
        CHOICE,
        CHOICE | {"cadence": SIGNAL},
        finds("cadence-changed", "/cadence/type"),
        finds("neighbour-unusable", ""),
        options={"manifests": {"loop_id": "acme.other"}},
    ),
}
