"""Seeded manifests that differ from one another in size, shape, tokens and faults."""

import json
import random
from pathlib import Path

DEGRADED_SHARE = 0.2
FAULTY_SHARE = 0.02

_STEPS = ["rank", "filter", "enrich", "score", "verify", "plan", "review", "merge", "label"]
_CONDITIONS = ["status == 'failure'", "status in ['success', 'failure']", "evidence.score >= 0.{}"]


def write_corpus(folder: Path, size: int, seed: int = 1) -> None:
    rng = random.Random(seed)
    folder.mkdir()
    for number in range(size):
        text = json.dumps(manifest(rng, number, size), indent=2)
        (folder / f"loop_{number:05}.pulse.json").write_text(text, encoding="utf-8")


def manifest(rng: random.Random, number: int, size: int) -> dict:
    phases = _phases(rng)
    if rng.random() < FAULTY_SHARE:
        _plant_fault(rng, phases)
    elif rng.random() < DEGRADED_SHARE:
        phases = list(map(_degraded, phases))
    return {
        "pulse_protocol_version": "0.2",
        "loop_id": f"bench.loop_{number}",
        "version": f"1.{rng.randrange(20)}.0",
        "workspace_scope": rng.choice(["required", "optional"]),
        "description": f"Generated loop number {number}, which has {len(phases)} phases.",
        "phases": phases,
        "closure": {"from_phase": phases[-1]["id"], "to_phase": "fetch"},
        "cadence": rng.choice(
            [
                {"type": "event", "params": {"trigger": f"topic_{rng.randrange(100)}"}},
                {"type": "periodic", "params": {"interval": f"{rng.randrange(1, 60)}m"}},
            ]
        ),
        "substrates": {slot: f"{slot}://bench" for slot in ("memory", "policy", "audit", "auth")},
        "invariants": {
            name: rng.random() < 0.7
            for name in ("phase_atomicity", "append_only_audit", "kappa_routing")
        },
        "connections": [
            {
                "id": "report",
                "emit_phase": "apply",
                "emit_condition": rng.choice(_CONDITIONS).format(rng.randrange(100)),
                "token": "OutcomeSignal",
                "to_loop": f"bench.loop_{rng.randrange(size)}",
                "to_phase": "learn",
            }
        ],
    }


def _phase(name: str, kind: str, successors: list[str], **fields: object) -> dict:
    custom = {"custom_kind": "step"} if kind == "custom" else {}
    about = {"description": f"The {name} step of this loop, which is of the kind {kind}."}
    return {"id": name, "kind": kind, **custom, **about, "successors": successors, **fields}


def _phases(rng: random.Random) -> list[dict]:
    """A route, then a chain, a choice, a fork or a retry cycle, then act and learn."""
    names = [f"{step}_{rng.randrange(10)}" for step in rng.sample(_STEPS, rng.randint(2, 4))]
    shape = rng.choice(["chain", "chain", "choice", "choice", "fork", "retry"])
    if shape in ("choice", "fork"):
        firsts, middle = names, [_phase(name, "custom", ["apply"]) for name in names]
        for index, phase in enumerate(middle):
            if shape == "fork":
                phase["parallel"] = True
            else:
                phase["refinements"] = {"requires_kappa": ["== 0", "> 0", "> 1", "< 3"][index]}
    else:
        firsts, onward = names[:1], [*names[1:], "apply"]
        middle = [_phase(p, "custom", [q]) for p, q in zip(names, onward, strict=True)]
        middle[-1]["successors"] += firsts if shape == "retry" else []
    phases = [
        _phase(
            "fetch",
            "retrieve",
            ["decide"],
            inputs={"from": "external"},
            outputs={"tokens": ["TopologyContext"]},
            effects={"calls": ["memory.retrieve_context"]},
            refinements={"latency_ms_max": rng.randrange(10, 500)},
            idempotent=True,
            timeout_ms=500,
            on_failure="retry",
        ),
        _phase("decide", "route", firsts, inputs={"tokens": ["TopologyContext"]}),
        *middle,
        _phase(
            "apply",
            "act",
            ["learn"],
            effects={"mutates": ["memory.store_node"], "may_emit": ["OutcomeSignal"]},
            policy_check="bench.may_apply",
        ),
        _phase(
            "learn",
            "learn",
            ["fetch"],
            inputs={"from": "signal:OutcomeSignal", "tokens": ["OutcomeSignal"]},
        ),
    ]
    if rng.random() < 0.5:
        phases[-1]["successors"] = ["tidy"]
        phases.append(_phase("tidy", "consolidate", ["fetch"]))
    return phases


def _plant_fault(rng: random.Random, phases: list[dict]) -> None:
    match rng.choice(["lost", "overused", "unreachable", "dangling", "schema"]):
        case "lost":
            del phases[1]["inputs"]
        case "overused":
            phases[2]["inputs"] = {"tokens": ["TopologyContext"]}
        case "unreachable":
            phases.insert(2, _phase("orphan", "custom", ["apply"]))
        case "dangling":
            phases[2]["successors"] = ["aply"]
        case "schema":
            phases[0]["effects"]["calls"] = ["sqlite.kg.nodes"]


def _degraded(phase: dict) -> dict:
    """The same phase in v0.1's words."""
    old = {k: v for k, v in phase.items() if k not in ("successors", "effects", "refinements")}
    old["inputs"] = {k: v for k, v in phase.get("inputs", {}).items() if k == "from"}
    old["outputs"] = {"to": "|".join(f"phase:{name}" for name in phase["successors"])}
    return old
