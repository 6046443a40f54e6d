"""Reads out of a model what a report draws: each loop's graph, and the pictures between loops."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ...analysis.evidence import Evidence
from ...analysis.subjects import per_document
from ...datalog.model import Model
from ...results.automaton import Automaton
from ...results.illustration import Illustration, Link, Message, Script, Traffic


def automata_of(model: Model, corpus: Evidence) -> dict[int, Automaton]:
    phases: dict[int, dict[str, str]] = {m: {} for m in model.index("has_graph").get((), ())}
    for m, _, name, kind in corpus.facts.get("phase", ()) if phases else ():
        if m in phases:
            phases[m][name] = kind
    shapes = per_document(model, "automaton", phases)
    refined = defaultdict(list)
    for m, *row in _rows(model, "refined"):
        refined[m].append(tuple(row))
    return {
        m: Automaton(kinds, shapes[m], tuple(refined.get(m, ()))) for m, kinds in phases.items()
    }


def illustration_of(model: Model, reasons: Mapping[str, str]) -> Illustration:
    return Illustration(reasons, _links(model), _scripts(model), _traffic(model))


def _rows(model: Model, relation: str) -> list[tuple[Any, ...]]:
    """Untyped, since the rules have checked the type of each column."""
    return model.rows(relation)


def _links(model: Model) -> list[Link]:
    emitted = {row[:3]: row[3] for row in _rows(model, "arrow_traffic")}
    return [Link(*row)._replace(emitted=emitted.get(row, 0)) for row in _rows(model, "arrow")]


def _traffic(model: Model) -> dict[int, list[Traffic]]:
    illegal, traffic = set(model.rows("illegal_traffic")), defaultdict(list)
    for number, source, target, steps in _rows(model, "traffic"):
        traffic[number].append(Traffic(source, target, (number, source, target) in illegal, steps))
    return dict(traffic)


def _scripts(model: Model) -> dict[int, Script]:
    """Steps that cannot be put in order stay as they were written."""
    places = {(row[0], row[-1]): place for place, row in enumerate(_rows(model, "step_order"))}
    fields = {row[:3]: row[3] for row in _rows(model, "message_field")}
    after, messages, listed = defaultdict(list), defaultdict(list), defaultdict(list)
    for number, step, _, earlier in _rows(model, "after"):
        after[number, step].append(earlier)
    for number, participant in _rows(model, "participant"):
        listed[number].append(participant)
    written = sorted(_rows(model, "message"), key=lambda row: places.get((row[0], row[2]), 0))
    for number, _, step, sender, receiver, token in written:
        guard = fields.get((number, step, "guard"), "")
        messages[number].append(Message(step, sender, receiver, token, guard, after[number, step]))
    return {
        number: Script(list(dict.fromkeys([*speakers, *listed[number]])), its_messages)
        for number, its_messages in messages.items()
        for speakers in [[end for each in its_messages for end in (each.sender, each.receiver)]]
    }
