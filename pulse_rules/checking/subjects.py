"""Reads each document's verdicts and phase graph out of the model."""

from typing import Any

from ..automaton import Automaton
from ..datalog.model import Model
from ..lowering.corpus import Corpus
from ..results import Subject


def collect_subjects(model: Model, corpus: Corpus) -> tuple[Subject, ...]:
    model.prepare(["verdict", "automaton"])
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
    for m, _, name, kind in corpus.facts.get("phase", ()):
        if m in phases:
            phases[m][name] = kind
    shapes: dict[int, list[Any]] = {m: [] for m in phases}
    for part, manifests in sorted(model.index("automaton").items()):
        for m in manifests:
            shapes[m].append(part)
    return {m: Automaton(kinds, tuple(shapes[m])) for m, kinds in phases.items()}
