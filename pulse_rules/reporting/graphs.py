"""A derived loop as text, JSON, Graphviz DOT or Mermaid."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..commands.derive import DerivedLoop
from .json_report import REPORT_VERSION, dumps
from .phrases import session_type_text
from .terminal import padded, visible, width


def _marks(loop: DerivedLoop, phase: str) -> list[str]:
    graph = loop.automaton
    marks = {
        "entry": phase in graph.entries,
        "final": phase in graph.finals,
        "fork": phase in graph.forks,
        "unreachable": phase not in loop.reachable,
        "stuck": phase in loop.stuck,
    }
    return [mark for mark, applies in marks.items() if applies]


def _text(loop: DerivedLoop) -> Iterator[str]:
    graph = loop.automaton
    yield visible(f"{loop.id}@{loop.version}  {loop.path}") + "  (degraded)" * loop.degraded_checks
    yield f"session type: {visible(session_type_text(graph))}"
    yield ""
    targets: dict[str, list[str]] = {phase: [] for phase in graph.phases}
    for links, note in ((graph.edges, ""), (graph.restarts, " (restart)")):
        for source, target in links:
            targets[source].append(target + note)
    names = {
        phase: visible(f"{phase} [{', '.join([kind, *_marks(loop, phase)])}]")
        for phase, kind in graph.phases.items()
    }
    column = max(map(width, names.values()), default=0)
    for phase, name in names.items():
        onward = f"  → {', '.join(targets[phase])}" if targets[phase] else ""
        yield (padded(name, column) + visible(onward)).rstrip()


def _json(loop: DerivedLoop) -> Iterator[str]:
    yield dumps(derived_as_json(loop)).decode().rstrip()


def derived_as_json(loop: DerivedLoop) -> dict[str, Any]:
    graph = loop.automaton
    links = [(link, False) for link in graph.edges] + [(link, True) for link in graph.restarts]
    return {
        "report_version": REPORT_VERSION,
        "id": loop.id,
        "version": loop.version,
        "path": loop.path,
        "degraded_checks": loop.degraded_checks,
        "session_type": loop.session_type,
        **({"session_type_too_large": True} if graph.too_large else {}),
        "phases": [{"id": phase, "kind": kind} for phase, kind in graph.phases.items()],
        "edges": [{"from": p, "to": q, "restart": restart} for (p, q), restart in links],
        "entries": graph.entries,
        "finals": graph.finals,
        "forks": graph.forks,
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
    for phase, kind in graph.phases.items():
        style = ", peripheries=2" * (phase in graph.finals)
        style += ", color=red" * (phase in loop.stuck or phase not in loop.reachable)
        label = dot_text(phase, kind + ", fork" * (phase in graph.forks))
        yield f"  {dot_text(phase)} [label={label}{style}];"
    yield from (f'  "(start)" -> {dot_text(phase)};' for phase in graph.entries)
    yield from (f"  {dot_text(p)} -> {dot_text(q)};" for p, q in graph.edges)
    for p, q in graph.restarts:
        yield f'  {dot_text(p)} -> {dot_text(q)} [style=dashed, label="restart"];'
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
    for phase in graph.phases:
        label = mermaid_text(phase)
        yield f'  state "{label}{" (fork)" * (phase in graph.forks)}" as {node[phase]}'
    yield from (f"  [*] --> {node[phase]}" for phase in graph.entries)
    yield from (f"  {node[p]} --> {node[q]}" for p, q in graph.edges)
    yield from (f"  {node[p]} --> {node[q]}: restart" for p, q in graph.restarts)
    yield from (f"  {node[phase]} --> [*]" for phase in graph.finals)


GRAPH_FORMATS: Mapping[str, Callable[[DerivedLoop], Iterator[str]]] = {
    "text": _text,
    "json": _json,
    "dot": _dot,
    "mermaid": _mermaid,
}
