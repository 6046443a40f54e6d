"""Reads the graph of a LangGraph agent, as `graph.get_graph().to_json()` gives it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ....analysis.wording import listing
from ....errors import InputError
from ....reading.source import Origin, locate
from ....validation.schema import bundled
from .naming import FIRST_VERSION
from .sketch import PhaseSketch, Sketch

GRAPH_KEYS = frozenset({"nodes", "edges"})

_START, _END = "__start__", "__end__"
_SCHEMA = "langgraph-graph.json"


def is_graph(value: object) -> bool:
    return isinstance(value, Mapping) and value.keys() >= GRAPH_KEYS


def sketch_of_graph(graph: Any, root: Origin, loop_id: str) -> Sketch:
    """Raises InputError."""
    for fault in bundled(_SCHEMA).faults(graph, "the graph"):
        raise fault.as_error("invalid-graph", root, fault.advice)
    names = {node["id"]: _name_of(node) for node in graph["nodes"]}
    sketch = Sketch(loop_id, FIRST_VERSION)
    sketch.phases = {name: PhaseSketch() for name in names.values() if name not in (_START, _END)}
    if not sketch.phases:
        raise InputError("invalid-graph", "this graph has no nodes of its own", locate(root))
    plain, conditional = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for index, edge in enumerate(graph["edges"]):
        source, target = (
            _end_of(edge, key, names, (root, "edges", index)) for key in ("source", "target")
        )
        (conditional if edge.get("conditional") else plain)[source].add(target)

    for name in (plain[_START] | conditional[_START]) & sketch.phases.keys():
        sketch.phases[name].starts = 1
    if not any(phase.starts for phase in sketch.phases.values()):
        problem = f"no edge leads from `{_START}` to a node, so nothing runs"
        raise InputError("invalid-graph", problem, locate((root, "edges")))
    for name, phase in sketch.phases.items():
        choices = [{each} for each in conditional[name]] or [set()]
        cases = {frozenset((plain[name] | each) - {_START, _END}) for each in choices}
        phase.branches = cases - {frozenset()}
        phase.is_dead_end = not (plain[name] or conditional[name])
        phase.ends = int(frozenset() in cases and not phase.is_dead_end)

    if len(together := sorted(plain[_START] - {_END})) > 1:
        sketch.assumptions.append(
            f"{listing(together)} start together, which a manifest cannot say; each is a start"
        )
    if any(len(case) > 1 for phase in sketch.phases.values() for case in phase.branches):
        sketch.assumptions.append("a join waits for all its branches, which the graph does not say")
    if any(conditional.values()):
        sketch.assumptions.append("a conditional edge picks one target, and sends to it once")
    return sketch


def _name_of(node: Mapping[str, Any]) -> str:
    """A node whose id was made up is listed by its number."""
    if isinstance(node["id"], str):
        return node["id"]
    data = node.get("data")
    name = data.get("name") if isinstance(data, Mapping) else data
    return f"{name} {node['id']}" if isinstance(name, str) else str(node["id"])


def _end_of(edge: Mapping[str, Any], key: str, names: Mapping[object, str], at: Origin) -> str:
    if edge[key] in (_START, _END):
        return str(edge[key])
    if edge[key] not in names:
        problem = f"this edge's {key} is `{edge[key]}`, which is not among the nodes"
        raise InputError("invalid-graph", problem, locate((at, key)))
    return names[edge[key]]
