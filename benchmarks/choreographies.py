"""Choreographies of a given size with independent guards, in the shapes that cost the most."""

from collections.abc import Callable, Iterator
from typing import Any

Step = dict[str, Any]
LOOPS = ("bench.a", "bench.b", "bench.c")


def _step(number: int, sender: int, receiver: int, token: object, *after: int) -> Step:
    ends = {"from": LOOPS[sender], "to": LOOPS[receiver]}
    return {"step": number, **ends, "token": f"bench.v1.T{token}", "after": list(after)}


def _guarded(step: Step, name: int, relation: str = ">") -> Step:
    return step | {"guard": f"x{name} {relation} 0"}


def optional_exchanges(size: int, guards: int) -> Iterator[Step]:
    """Not well formed: a chain of requests and replies, of which some may silently be skipped."""
    every = size // guards
    for number in range(size):
        step = _step(number, number % 2, 1 - number % 2, number, *[number - 1] * (number > 0))
        yield _guarded(step, number // every) if number % every == every - 2 else step


def choices_first(size: int, guards: int) -> Iterator[Step]:
    """Every choice is made and told at the start, so each later step has them all behind it."""
    for name in range(guards):
        yield _guarded(_step(2 * name, 0, 1, f"Yes{name}"), name)
        yield _guarded(_step(2 * name + 1, 0, 1, f"No{name}"), name, "<=")
    yield _step(2 * guards, 1, 0, "Ack", *range(2 * guards))
    for number in range(2 * guards + 1, size):
        yield _step(number, 1 - number % 2, number % 2, number, number - 1)


def parallel_branches(size: int, guards: int) -> Iterator[Step]:
    """Each guard starts a branch of its own, which goes round three loops."""
    length = size // guards
    for number in range(size):
        place = number % length
        step = _step(number, place % 3, (place + 1) % 3, number, *[number - 1] * (place > 0))
        yield _guarded(step, number // length) if place % 3 == 0 else step


def one_token(size: int, guards: int) -> Iterator[Step]:
    """The same, with one token throughout."""
    return (step | {"token": "bench.v1.T0"} for step in optional_exchanges(size, guards))


SHAPES: list[Callable[[int, int], Iterator[Step]]] = [
    *(optional_exchanges, choices_first, parallel_branches, one_token)
]


def documents(steps: list[Step]) -> Iterator[dict[str, Any]]:
    """The choreography, its tokens, and a loop for each participant with a phase for each step."""
    names = [name for name in LOOPS if any(name in (step["from"], step["to"]) for step in steps)]
    yield {
        "choreography_id": "bench.talk",
        "version": "1.0.0",
        "participants": names,
        "global_type": steps,
    }
    yield {"tokens": {step["token"]: {"linearity": "unrestricted"} for step in steps}}
    yield from (_follower(name, steps) for name in names)


def _follower(name: str, steps: list[Step]) -> dict[str, Any]:
    """A route leads past each step that it would otherwise wait for in vain."""
    phases: list[dict[str, Any]] = []
    connections, conditions = [], dict[int, str | None]()
    for step in steps:
        own, token = f"p{step['step']}", step["token"]
        inherited = conditions[step["after"][0]] if len(step["after"]) == 1 else None
        conditions[step["step"]] = condition = step.get("guard", inherited)
        if name not in (step["from"], step["to"]):
            continue
        if condition:
            phases.append({"id": f"{own}_route", "kind": "route", "condition": condition})
        if step["from"] == name:
            phases.append({"id": own, "kind": "act", "outputs": {"tokens": [token]}})
            route = {"token": token, "to_loop": step["to"], "to_phase": own}
            guard = {"emit_condition": step["guard"]} if "guard" in step else {}
            connections.append({"id": own, "emit_phase": own, **route, **guard})
        else:
            phases.append({"id": own, "kind": "learn", "inputs": {"tokens": [token]}})
    phases.append({"id": "end", "kind": "consolidate"})
    ids = [each["id"] for each in (*phases, phases[0])]
    for index, phase in enumerate(phases):
        phase["successors"] = [ids[index + 1]]
        if condition := phase.pop("condition", None):
            phase["successors"].append(ids[index + 2])
            phase["refinements"] = {"guards": {ids[index + 1]: condition, ids[index + 2]: "else"}}
    return {
        "pulse_protocol_version": "0.2",
        "loop_id": name,
        "version": "1.0.0",
        "phases": phases,
        "connections": connections,
        "cadence": {"type": "manual"},
        "closure": {"from_phase": phases[-1]["id"], "to_phase": phases[0]["id"]},
        "substrates": dict.fromkeys(("memory", "policy", "audit", "auth")),
        "invariants": {},
    }
