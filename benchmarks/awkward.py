"""Inputs whose shape, and not their size, is what could make a checker slow."""

from collections.abc import Iterator
from itertools import islice, pairwise

from logs import MANIFEST, events

_CONTEXT = {"tokens": ["TopologyContext"]}


def _loop(successors: dict[str, list[str]], **every: object) -> dict:
    """Its first phase emits a linear token, and its last takes it and starts again."""
    phases = [{"id": p, "kind": "act", "successors": to, **every} for p, to in successors.items()]
    phases[0] |= {"kind": "retrieve", "outputs": _CONTEXT}
    phases[-1] |= {"inputs": _CONTEXT}
    closure = {"from_phase": phases[-1]["id"], "to_phase": phases[0]["id"]}
    return MANIFEST | {"phases": phases, "closure": closure}


def _chain(length: int) -> dict[str, list[str]]:
    names = [f"p{number}" for number in range(length)]
    return {p: [q] for p, q in pairwise([*names, names[0]])}


def long_chain() -> dict:
    return _loop(_chain(2000))


def long_chain_with_latencies() -> dict:
    return _loop(_chain(2000), refinements={"latency_ms_max": 100})


def two_way_branches() -> dict:
    """It has 2^500 runs."""
    successors = {"start": ["r0"]}
    for n in range(500):
        successors |= {f"r{n}": [f"a{n}", f"b{n}"], f"a{n}": [f"r{n + 1}"], f"b{n}": [f"r{n + 1}"]}
    manifest = _loop(successors | {"r500": ["start"]})
    for phase in manifest["phases"][1:-1:3]:
        phase["kind"] = "route"
    return manifest


def wide_fork(branches: int = 12, length: int = 5) -> dict:
    """Its phases can run in some 10^57 orders."""
    lanes = [[f"b{branch}_{n}" for n in range(length)] for branch in range(branches)]
    successors = {"start": [lane[0] for lane in lanes]}
    successors |= {p: [q] for lane in lanes for p, q in pairwise([*lane, "join"])}
    manifest = _loop(successors | {"join": ["start"]})
    for phase in manifest["phases"][1:-1:length]:
        phase["parallel"] = True
    return manifest


def guarded_choices(choices: int = 20) -> dict:
    """Each reads a name of its own, and passes a token along either of its two ways."""
    successors, fields = {"start": ["r0"]}, {}
    outcome = {"tokens": ["OutcomeSignal"]}
    for n in range(choices):
        successors |= {f"r{n}": [f"a{n}", f"b{n}"], f"a{n}": [f"r{n + 1}"], f"b{n}": [f"r{n + 1}"]}
        guards = {f"a{n}": f"score_{n} > 0.5", f"b{n}": "else"}
        fields[f"r{n}"] = {"kind": "route", "refinements": {"guards": guards}, "outputs": outcome}
        fields[f"a{n}"] = fields[f"b{n}"] = {"inputs": outcome}
    manifest = _loop(successors | {f"r{choices}": ["start"]})
    for phase in manifest["phases"]:
        phase |= fields.get(phase["id"], {})
    return manifest


def one_trace(size: int) -> Iterator[dict]:
    """The runs of the ordinary log, one after another."""
    for seq, event in enumerate(islice(events(at_once=1), size)):
        yield event | {"trace_id": "t", "seq": seq}


def all_wrong(size: int) -> Iterator[dict]:
    """Each event starts or steps illegally, makes an undeclared call, and uses a stray token."""
    for number, event in enumerate(islice(events(), size)):
        stray = [{"token": "OutcomeSignal", "id": f"x{number}"}]
        yield event | {
            "phase_id": "learn",
            "status": "ok",
            "calls": ["mail.send"],
            "consumed": stray,
        }
