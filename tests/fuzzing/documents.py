"""Damages sound documents in their structure, and gives commands that read the results."""

import copy
import json
import random
from pathlib import Path

from pulse_rules.reading.documents import read_single
from pulse_rules.reporting.formats import FORMATS

from ..builders import LINEAR, ROOT
from ..reporting.samples import HOSTILE
from ..rules.trace.case import cloudevent, event, token, trace

MANIFESTS, EXAMPLES = ROOT / "manifests", ROOT / "examples"
ODD_VALUES = [
    *(None, True, False, 0, -1, 1.5, 2**31, 2**63, -(2**63), 2**64, 10**30, 1e308, 1e-320),
    *("", " ", "\0", "0", "a" * 5000, HOSTILE, "😀", "phase:", "a|b", "kappa > 0", "((", "1e999"),
    *("9999-12-31T23:59:60Z", "P9999999999Y", "99999999999999999999.0.0", "acme.v1.Note", "*"),
    *([], {}, [[]], [None], [{}], {"": ""}, {"parallel": []}, {"token": LINEAR}),
]


def _slots(value):
    members = enumerate(value) if isinstance(value, list) else ()
    for key, member in value.items() if isinstance(value, dict) else members:
        yield value, key
        yield from _slots(member)


def damaged(rng: random.Random, original, donors=()):
    """Most changes swap in a like value, since the schema would refuse any other."""
    value = copy.deepcopy(original)
    spare = list(_slots([original, *donors]))
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        holder, key = rng.choice(list(_slots(value)) or [([None], 0)])
        roll, old = rng.random(), holder[key]
        if roll < 0.15:
            del holder[key]
        elif roll < 0.35:
            holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
        elif roll < 0.5 and isinstance(holder, list):
            holder.insert(rng.randrange(len(holder) + 1), copy.deepcopy(old))
        elif roll < 0.65 and isinstance(holder, dict):
            kin = [h for h, _ in spare if isinstance(h, dict) and h.keys() & holder.keys()]
            name, given = rng.choice(list(rng.choice(kin or [holder]).items()))
            holder[name] = copy.deepcopy(given)
        else:
            alike = [h[k] for h, k in spare if k == key or (type(k) is type(key) is int)]
            alike = [each for each in alike if type(each) is type(old)]
            holder[key] = copy.deepcopy(rng.choice(alike or [old]))
    return value


def _read(*paths):
    return [read_single(str(path)).value for path in paths]


def _lines(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def _write(path: Path, *values):
    path.write_text("\n".join(map(json.dumps, values)))
    return str(path)


def _told(rng):
    return ["--format", rng.choice(FORMATS), "--explain"]


def manifests(rng, folder):
    everything = _read(*sorted(MANIFESTS.glob("*.json")), *sorted(EXAMPLES.rglob("*.pulse.json")))
    loops = [each for each in everything if "phases" in each]
    for number, original in enumerate(everything):
        _write(folder / f"{number}.json", damaged(rng, original, loops[:3]))
    old = rng.choice(loops)
    new = _write(folder / "new.json", damaged(rng, old, loops[:3]))
    yield ["check", str(folder), *_told(rng)]
    yield ["compat", _write(folder / "old", old), new, "--manifests", str(MANIFESTS), *_told(rng)]
    yield ["derive", new, "--format", rng.choice(["text", "dot", "mermaid"])]


def choreographies(rng, folder):
    [talk] = _read(*MANIFESTS.glob("*.choreography.json"))
    first, second, *rest = talk["global_type"]
    inner = talk | {"choreography_id": "acme.inner"}
    inlining = {"step": 9, "choreography": "acme.inner", "after": [2]}
    nested = talk | {"global_type": [first, second, {"parallel": rest}, inlining]}
    _write(folder / "inner.json", damaged(rng, inner) if rng.random() < 0.3 else inner)
    for number in range(4):
        chosen = damaged(rng, rng.choice([talk, nested]), [nested])
        path = _write(folder / f"{number}.json", chosen)
    yield ["check", str(folder), "--manifests", str(MANIFESTS), *_told(rng)]
    yield ["project", path, "--format", rng.choice(["text", "json", "mermaid"])]


def traces(rng, folder):
    loop_id = "graphonomous.continual_learning"
    fields = {"event_id": "e", "signature": "s", "output_hash": "h", "workspace_id": "w", "seq": 1}
    context = [token(f"{LINEAR}#1", max_kappa=1, routing="fast")]
    rich = trace(
        event("retrieve_ctx", emits=context, duration_ms=5, version="0.5.0", **fields),
        event("route_topology!", takes=f"{LINEAR}#1"),
        event("route_topology~"),
        loop=loop_id,
        at=0,
    )
    attributes = {"pulse.loop_id": loop_id, "pulse.phase_id": "act_store"}
    span = {
        "traceId": "ab", "spanId": "cd", "status": {"code": 2},
        "startTimeUnixNano": "1775822400000000000", "endTimeUnixNano": "1775822401000000000",
        "attributes": [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()],
    }  # fmt: skip
    others = [
        cloudevent("outcome_signal.v1", "o", data={"status": "success"}, subject="trace_id:t"),
        {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]},
        rich,
    ]
    events = [*_lines(EXAMPLES / "clean.jsonl"), *rich, *others]
    events = [damaged(rng, each, [rich]) if rng.random() < 0.3 else each for each in events]
    log = _write(folder / "log.jsonl", *damaged(rng, events))
    more = rng.choice([[], ["--partial"], ["--emit-violations", str(folder / "out")]])
    yield ["audit", log, "--manifests", str(MANIFESTS), *more, *_told(rng)]


def packs(rng, folder):
    for pack, name in (("dialogica", "dialogue"), ("mnemoverse", "context")):
        lines = _lines(EXAMPLES / f"packs/{name}.jsonl")
        logs = (_write(folder / f"{name}{n}.jsonl", *damaged(rng, lines)) for n in range(8))
        yield ["check", "--pack", pack, *logs, *_told(rng)]
    [store] = _read(EXAMPLES / "packs/ferry.json")
    stores = (_write(folder / f"store{n}.json", damaged(rng, store)) for n in range(8))
    yield ["check", "--pack", "brunch", str(EXAMPLES / "packs/ferry.md"), *stores, *_told(rng)]


DAMAGERS = {each.__name__: each for each in (manifests, choreographies, traces, packs)}
