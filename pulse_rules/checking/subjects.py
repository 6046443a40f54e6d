"""Reads each document's verdicts and phase graph out of the model."""

from collections import defaultdict
from typing import Any

from ..automaton import Automaton
from ..datalog.model import Model
from ..lowering.corpus import Corpus
from ..results import Subject


def collect_subjects(model: Model, corpus: Corpus) -> tuple[Subject, ...]:
    tests: list[dict[str, Any]] = [{} for _ in corpus.entries]
    reasons: list[dict[str, str]] = [{} for _ in corpus.entries]
    for key, documents in sorted(model.index("verdict").items()):
        test, status, reason = map(str, key)
        for document in documents:
            tests[document][test] = status
        for document in documents if reason else ():
            known = reasons[document]
            known[test] = f"{known[test]}; {reason}" if test in known else reason
    degraded = set(model.index("degraded").get((), ()))
    automata = _automata(model, corpus)
    return tuple(
        Subject(
            kind=entry.kind,
            id=entry.id,
            version=entry.version,
            path=entry.document.path,
            degraded_checks=number in degraded,
            tests=tests[number],
            reasons=reasons[number],
            automaton=automata.get(number),
        )
        for number, entry in enumerate(corpus.entries)
    )


def _automata(model: Model, corpus: Corpus) -> dict[int, Automaton]:
    phases: dict[int, dict[str, str]] = {m: {} for m in model.index("wired").get((), ())}
    for m, _, name, kind, _ in corpus.facts["phase"]:
        if m in phases:
            phases[m][name] = kind
    entries, finals, edges, restarts, forks = (
        _by_manifest(model, name) for name in ("entry", "final", "forward", "restart", "fork")
    )

    def in_order(m: int, chosen: dict[int, list[Any]]) -> tuple[str, ...]:
        names = {name for (name,) in chosen.get(m, ())}
        return tuple(name for name in phases[m] if name in names)

    automata = {}
    for m, kinds in phases.items():
        place = {name: index for index, name in enumerate(kinds)}
        forward, back = (
            tuple(sorted(links.get(m, ()), key=lambda link: (place[link[0]], place[link[1]])))
            for links in (edges, restarts)
        )
        starts, ends, splits = (in_order(m, each) for each in (entries, finals, forks))
        automata[m] = Automaton(kinds, starts, ends, forward, back, splits)
    return automata


def _by_manifest(model: Model, relation: str) -> dict[int, list[Any]]:
    rows = defaultdict(list)
    for rest, manifests in model.index(relation).items():
        for m in manifests:
            rows[m].append(rest)
    return rows
