"""A derived loop as text, JSON, Graphviz DOT or Mermaid."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..commands.derive import DerivedLoop
from ..results.automaton import Automaton
from .json_report import REPORT_VERSION, dumps
from .phrases import refinement_lines, session_type_text
from .terminal import padded, visible, width


def _marks(loop: DerivedLoop, phase: str) -> list[str]:
    graph = loop.automaton
    marks = {
        "entry": phase in graph.entries,
        "final": phase in graph.finals,
        "fork": phase in graph.forks,
        "repeats": phase in graph.repeats,
        "unreachable": phase not in loop.reachable,
        "stuck": phase in loop.stuck,
    }
    return [mark for mark, applies in marks.items() if applies]


def _links(graph: Automaton) -> Iterator[tuple[str, str, list[str]]]:
    """Each edge, with what is written along it."""
    guards = graph.guards
    for links, notes in ((graph.edges, []), (graph.restarts, ["restart"])):
        for link in links:
            yield *link, [*notes, guards[link]] if link in guards else notes


def _roles(graph: Automaton, phase: str) -> list[str]:
    return ["fork"] * (phase in graph.forks) + ["repeats"] * (phase in graph.repeats)


def _text(loop: DerivedLoop) -> Iterator[str]:
    graph = loop.automaton
    yield visible(f"{loop.id}@{loop.version}  {loop.path}") + "  (degraded)" * loop.degraded_checks
    yield f"session type: {visible(session_type_text(graph))}"
    yield ""
    targets: dict[str, list[str]] = {phase: [] for phase in graph.phases}
    for source, target, notes in _links(graph):
        targets[source].append(target + f" ({', '.join(notes)})" * bool(notes))
    names = {
        phase: visible(f"{phase} [{', '.join([kind, *_marks(loop, phase)])}]")
        for phase, kind in graph.phases.items()
    }
    column, details = max(map(width, names.values()), default=0), refinement_lines(graph)
    for phase, name in names.items():
        onward = f"  → {', '.join(targets[phase])}" if targets[phase] else ""
        yield (padded(name, column) + visible(onward)).rstrip()
        yield from (f"    {visible(line)}" for line in details.get(phase, ()))


def _json(loop: DerivedLoop) -> Iterator[str]:
    yield dumps(derived_as_json(loop)).decode().rstrip()


def derived_as_json(loop: DerivedLoop) -> dict[str, Any]:
    graph = loop.automaton
    links = [(link, False) for link in graph.edges] + [(link, True) for link in graph.restarts]
    guards = {link: {"guard": text} for link, text in graph.guards.items()}
    details = {phase: {"refinements": keys} for phase, keys in graph.refinements.items()}
    return {
        "report_version": REPORT_VERSION,
        "id": loop.id,
        "version": loop.version,
        "path": loop.path,
        "degraded_checks": loop.degraded_checks,
        "session_type": loop.session_type,
        **({"session_type_too_large": True} if graph.too_large else {}),
        "phases": [
            {"id": phase, "kind": kind, **details.get(phase, {})}
            for phase, kind in graph.phases.items()
        ],
        "edges": [
            {"from": p, "to": q, "restart": restart, **guards.get((p, q), {})}
            for (p, q), restart in links
        ],
        "entries": graph.entries,
        "finals": graph.finals,
        "forks": graph.forks,
        "repeats": graph.repeats,
        "reachable": [phase for phase in graph.phases if phase in loop.reachable],
        "stuck": [phase for phase in graph.phases if phase in loop.stuck],
    }


def dot_text(*lines: str) -> str:
    """As one DOT string."""
    escaped = (re.sub(r'["\\]', r"\\\g<0>", visible(line)) for line in lines)
    return '"' + "\\n".join(escaped).replace("&", "&amp;") + '"'


def _dot(loop: DerivedLoop) -> Iterator[str]:
    graph = loop.automaton
    yield f"digraph {dot_text(loop.id)} {{"
    yield "  rankdir=LR;"
    yield "  node [shape=box, style=rounded];"
    yield '  "(start)" [shape=point];'
    details = refinement_lines(graph)
    for phase, kind in graph.phases.items():
        style = ", peripheries=2" * (phase in graph.finals)
        style += ", color=red" * (phase in loop.stuck or phase not in loop.reachable)
        label = dot_text(phase, ", ".join([kind, *_roles(graph, phase)]), *details.get(phase, ()))
        yield f"  {dot_text(phase)} [label={label}{style}];"
    yield from (f'  "(start)" -> {dot_text(phase)};' for phase in graph.entries)
    restarts = set(graph.restarts)
    for p, q, notes in _links(graph):
        style = f" [{'style=dashed, ' * ((p, q) in restarts)}label={dot_text(*notes)}]"
        yield f"  {dot_text(p)} -> {dot_text(q)}{style * bool(notes)};"
    yield "}"


def mermaid_text(text: str) -> str:
    """Whatever could end a label, or start markup, a comment or a directive, is an entity."""
    return re.sub(r"[^\w .,()=!'-]", lambda character: f"#{ord(character[0])};", text)


def _mermaid(loop: DerivedLoop) -> Iterator[str]:
    graph = loop.automaton
    # Numbered, because a phase may be named `end` or another of Mermaid's keywords.
    node = {phase: f"p{index}" for index, phase in enumerate(graph.phases)}
    yield "stateDiagram-v2"
    yield "  direction LR"
    details = refinement_lines(graph)
    for phase in graph.phases:
        roles = _roles(graph, phase)
        label = mermaid_text(phase + f" ({', '.join(roles)})" * bool(roles))
        yield f'  state "{label}" as {node[phase]}'
        yield from (f"  {node[phase]}: {mermaid_text(line)}" for line in details.get(phase, ()))
    yield from (f"  [*] --> {node[phase]}" for phase in graph.entries)
    for p, q, notes in _links(graph):
        yield f"  {node[p]} --> {node[q]}" + f": {mermaid_text(', '.join(notes))}" * bool(notes)
    yield from (f"  {node[phase]} --> [*]" for phase in graph.finals)


GRAPH_FORMATS: Mapping[str, Callable[[DerivedLoop], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "dot": _dot,
    "mermaid": _mermaid,
}
