"""Findings about events, worded from the rule that fired but not yet placed in a file."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ....analysis.rulebook import FindingKind, Rulebook
from ....analysis.views import number_of
from ....analysis.wording import Wording, digest_of, word
from ....datalog.model import Model
from ....datalog.proofs import Fact, Proofs, Step
from ....datalog.sql import quote
from ....datalog.syntax import Value, variables_of
from .events import Event, Mention, fetch_events, fetch_mentions

_DRAFTS_PER_BATCH = 20_000


class Draft(NamedTuple):
    fact: Fact
    kind: FindingKind
    step: Step
    wording: Wording
    number: int
    event: Event
    mention: Mention | None
    digest: bytes
    """The same in every audit that finds this fault, whatever the order or container of its log."""

    @property
    def fingerprint(self) -> str:
        return self.digest[:8].hex()


def drafts_of(
    relation: str, rulebook: Rulebook, model: Model, names: Mapping[int, str], limit: int | None
) -> Iterator[Draft]:
    """In the order in which their events were read. `names` names each subject."""
    kind, twins = rulebook.kind_of(relation), Counter[bytes]()
    is_ours = relation in rulebook.kinds
    for facts in _batches(relation, model, limit):
        proofs = Proofs(model, facts, "rule")
        steps = [proofs.steps[fact] for fact in facts]
        events = fetch_events(model.store, (number_of(fact.row[1]) for fact in facts))
        tokens = [number_of(step.bindings.get("Mention", -1)) if is_ours else -1 for step in steps]
        mentions = fetch_mentions(model.store, (token for token in tokens if token >= 0))
        for fact, step, token in zip(facts, steps, tokens, strict=True):
            number = number_of(fact.row[1])
            event, mention = events[number], mentions.get(token)
            subject, *head = (variable.name for variable in variables_of(step.rule.head.terms))
            numbered = {*head[:1], *["Mention"] * is_ours}
            values = {**step.bindings, subject: names[number_of(fact.row[0])]}
            particulars = [values[name] for name in head if name not in numbered]
            digest = digest_of(kind.rule, _identity(event), mention and mention[1:], particulars)
            if kind.identity:
                row = (values[subject], *fact.row[1:])
                digest = digest_of(kind.rule, [row[column] for column in kind.identity])
            twins[digest] += 1
            digest = digest_of(digest, twins[digest])
            wording = _tidied(word(step.rule, values, numbered), event)
            yield Draft(fact, kind, step, wording, number, event, mention, digest)


def _batches(relation: str, model: Model, limit: int | None) -> Iterator[Sequence[Fact]]:
    size = min(model.size(relation), limit or model.size(relation))
    if not size:
        return
    subject, *rest = (quote(column.name) for column in model.program.relations[relation].columns)
    ordering = ", ".join([*rest, subject])
    first = f"SELECT * FROM {model.table(relation)} ORDER BY {ordering} LIMIT {size}"
    model.store.create(
        "#page", f'SELECT row_number() OVER (ORDER BY {ordering}) AS "#", * FROM ({first})'
    )
    for start in range(0, size, _DRAFTS_PER_BATCH):
        page = f'FROM "#page" WHERE "#" > {start} AND "#" <= {start + _DRAFTS_PER_BATCH} ORDER BY 1'
        yield [Fact(relation, row[1:]) for row in model.store.fetch(page, ())]


def _identity(event: Event) -> tuple[Value | None, ...]:
    """What tells an event from others by its own contents; failing that, by where it stands."""
    is_marked = event.event_id is not None or event.time is not None
    trace = event.trace_id or ("" if is_marked else os.path.basename(event.trace))
    place = event.position if not is_marked and event.seq is None else None
    return trace, event.loop_id, event.phase_id, event.event_id, event.seq, event.time, place


def _tidied(wording: Wording, event: Event) -> Wording:
    """The rules write "" for an id or a phase that is missing."""
    witness = {key: None if value == "" else value for key, value in wording.witness.items()}
    return wording._replace(
        message=wording.message.replace(" ``", ""), witness={"trace_id": event.trace_id, **witness}
    )
