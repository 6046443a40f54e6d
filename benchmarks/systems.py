"""Loops that wait for each other, with no choreography."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

Manifest = dict[str, Any]
ASK, REPLY = "bench.v1.Ask", "bench.v1.Reply"
TOKENS = {"tokens": {ASK: {"linearity": "linear"}, REPLY: {"linearity": "linear"}}}


def _loop(name: str, *deeds: tuple[str, str, str]) -> Manifest:
    """A deed is `wait` or `send`, a token and a peer. A guarded choice follows each."""
    phases: list[dict[str, Any]] = []
    connections = []
    for number, (verb, token, peer) in enumerate(deeds):
        own, after = f"p{number}", f"p{number + 1}"
        if verb == "wait":
            tokens = {"inputs": {"from": f"loop:{peer}", "tokens": [token]}}
        else:
            tokens = {"outputs": {"tokens": [token]}}
            connections.append({"id": own, "emit_phase": own, "token": token, "to_loop": peer})
        guards = {f"{own}_more": f"x{number} > 0", after: "else"}
        phases += [
            {"id": own, "kind": "act", "successors": [f"{own}_route"], **tokens},
            {
                "id": f"{own}_route",
                "kind": "route",
                "successors": list(guards),
                "refinements": {"guards": guards},
            },
            {"id": f"{own}_more", "kind": "learn", "successors": [after]},
        ]
    phases[0]["kind"] = "retrieve"
    phases.append({"id": f"p{len(deeds)}", "kind": "consolidate", "successors": ["p0"]})
    return {
        "pulse_protocol_version": "0.2",
        "loop_id": name,
        "version": "1.0.0",
        "phases": phases,
        "connections": connections,
        "cadence": {"type": "manual"},
        "closure": {"from_phase": phases[-1]["id"], "to_phase": "p0"},
        "substrates": dict.fromkeys(("memory", "policy", "audit", "auth")),
        "invariants": {},
    }


def nested_calls(names: list[str]) -> Iterator[Manifest]:
    """Each loop asks the next, and waits for the reply before it gives its own."""
    yield _loop(names[0], ("send", ASK, names[1]), ("wait", REPLY, names[1]))
    for caller, name, called in zip(names, names[1:], names[2:], strict=False):
        call = (("send", ASK, called), ("wait", REPLY, called))
        yield _loop(name, ("wait", ASK, caller), *call, ("send", REPLY, caller))
    yield _loop(names[-1], ("wait", ASK, names[-2]), ("send", REPLY, names[-2]))


def scatter_and_gather(names: list[str]) -> Iterator[Manifest]:
    """One loop asks all the others, and then waits for each."""
    head, *rest = names
    asks = (("send", ASK, each) for each in rest)
    yield _loop(head, *asks, *(("wait", REPLY, each) for each in rest))
    yield from (_loop(each, ("wait", ASK, head), ("send", REPLY, head)) for each in rest)


def deadlocked_ring(names: list[str]) -> Iterator[Manifest]:
    """Each loop asks the next, and waits for its reply before it listens to the one before."""
    for (before, name), (_, after) in pairwise(pairwise([names[-1], *names, names[0]])):
        call = (("send", ASK, after), ("wait", REPLY, after))
        yield _loop(name, *call, ("wait", ASK, before), ("send", REPLY, before))


SYSTEMS = (nested_calls, scatter_and_gather, deadlocked_ring)


def small_groups(size: int) -> Iterator[Manifest]:
    """In fours, of which one in fifty is deadlocked."""
    for group in range(size // 4):
        shape = deadlocked_ring if group % 50 == 0 else SYSTEMS[group % 2]
        yield from shape([f"bench.g{group}_{number}" for number in range(4)])
