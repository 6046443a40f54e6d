"""Reads each document's verdicts and phase graph out of the model."""

from typing import Any

from ..automaton import Automaton
from ..datalog.model import Model
from ..lowering.corpus import Corpus
from ..results import Subject

SUBJECT_RELATIONS = ("automaton", "examined", "pending", "skipped")
"""What `collect_subjects` needs that can be computed before the findings are known."""


def collect_subjects(model: Model, corpus: Corpus) -> dict[int, Subject]:
    """By document number."""
    automata = _automata(model, corpus)
    tests: dict[int, dict[str, Any]] = {number: {} for number in corpus.entries}
    reasons: dict[int, dict[str, str]] = {number: {} for number in corpus.entries}
    for key, documents in sorted(model.index("verdict").items()):
        test, status, reason = map(str, key)
        for document in documents:
            tests[document][test] = status
        for document in documents if reason else ():
            known = reasons[document]
            known[test] = f"{known[test]}; {reason}" if test in known else reason
    degraded = set(model.index("degraded").get((), ()))
    return {
        number: Subject(
            kind=entry.kind,
            id=entry.id,
            version=entry.version,
            path=entry.document.path,
            degraded_checks=number in degraded,
            tests=tests[number],
            reasons=reasons[number],
            automaton=automata.get(number),
        )
        for number, entry in corpus.entries.items()
    }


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
