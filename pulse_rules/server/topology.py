"""How the registered loops are wired together.

It is read from the manifests, since os-pulse leaves stale rows in `connections`.
"""

from collections.abc import Iterable, Iterator, Sequence

from ..reporting.graphs import dot_text
from . import registry
from .database import Database, opened
from .registry import Link, Registered
from .replies import Reply
from .settings import Settings

_COLOURS = {"pass": "green", "fail": "red"}


def trace_connection(database: Database, loop_id: str, max_depth: int) -> Reply:
    origin, _, version = loop_id.partition("@")
    start = registry.versions_of(database, origin)[-1:]
    frontier = [registry.find(database, loop_id)] if version else start
    seen, edges = {origin: None}, list[Link]()
    for _hop in range(max_depth):
        onward = [link for loop in frontier for link in loop.links()]
        new = dict.fromkeys(link.to_loop_id for link in onward if link.to_loop_id not in seen)
        frontier = [loop for each in new for loop in registry.versions_of(database, each)[-1:]]
        seen |= new
        edges += onward
    return {
        "origin": origin,
        "registered": bool(start),
        "reachable_loops": list(seen)[1:],
        "edges": [link._asdict() for link in edges],
    }


def export_topology(settings: Settings, format: str) -> Reply:
    with opened(settings.db) as database:
        every = registry.every_version(database)
    current = registry.highest(every)
    manifests = {
        loop.name: loop.readable() or {} for loop in (current if format == "dot" else every)
    }
    nested = {name: dict(manifest.get("nesting", {})) for name, manifest in manifests.items()}
    links = [link for loop in current for link in loop.links(manifests[loop.name])]
    pairs = (pair for loop in current for pair in _nested_pairs(loop.loop_id, nested[loop.name]))
    nesting = list(dict.fromkeys(pairs))
    if format == "dot":
        return {"format": "dot", "dot": "\n".join(_dot(current, links, nesting))}
    names = {loop.name for loop in current}
    return {
        "nodes": [_node(loop, nested[loop.name], loop.name in names) for loop in every],
        "edges": [link._asdict() for link in links],
        "nesting": [{"parent": parent, "child": child} for parent, child in nesting],
    }


def _node(loop: Registered, nesting: Reply, is_current: bool) -> Reply:
    return {
        "loop_id": loop.loop_id,
        "version": loop.version,
        "parent_loop_id": nesting.get("parent_loop"),
        "conformance_status": loop.status,
        "current": is_current,
    }


def _nested_pairs(loop_id: str, nesting: Reply) -> Iterator[tuple[str, str]]:
    """Either end may declare that one loop runs inside another."""
    if parent := nesting.get("parent_loop"):
        yield parent, loop_id
    yield from ((loop_id, inner["loop_id"]) for inner in nesting.get("inner_loops", ()))


def _dot(
    loops: Sequence[Registered], links: Iterable[Link], nesting: Iterable[tuple[str, str]]
) -> Iterator[str]:
    yield "digraph pulse {"
    yield '  rankdir="LR";'
    yield "  node [shape=box, style=rounded];"
    for loop in loops:
        yield f"  {dot_text(loop.loop_id)} [color={_COLOURS.get(loop.status or '', 'gray')}];"
    for link in links:
        ends = f"{dot_text(link.from_loop_id)} -> {dot_text(link.to_loop_id)}"
        yield f"  {ends} [label={dot_text(link.token_kind)}];"
    for parent, child in nesting:
        yield f'  {dot_text(parent)} -> {dot_text(child)} [style=dashed, label="nests"];'
    yield "}"
