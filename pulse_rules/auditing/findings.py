"""Places drafts in their files, with the events that led to each and, if asked, its derivation."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from ..checking.derivations import derivation_of
from ..checking.rulebook import SUBJECT_TYPE, finding_annotation
from ..checking.wording import Namer
from ..datalog.model import Model
from ..datalog.proofs import Fact, Proofs, Step, written_atoms
from ..datalog.syntax import Value
from ..lowering.corpus import Corpus
from ..results import Finding, Location, Related
from ..traces.places import Places
from .drafts import Draft
from .events import Mention, fetch_mentions, fetch_runs

_ACTIVITIES = "SELECT activity, concat_ws(' ', nullif(phase_id, ''), status) FROM activity_row"
_TRACES = "SELECT trace, trace_id FROM trace WHERE list_contains($1::BIGINT[], trace)"


class Placer:
    """Works in two steps, so that the files are read again only once for a whole report."""

    def __init__(
        self,
        drafts: Sequence[Draft],
        model: Model,
        corpus: Corpus,
        names: Mapping[int, str],
        explain: bool,
    ) -> None:
        self._drafts, self._model, self._corpus = drafts, model, corpus
        self._proofs = Proofs(model, (draft.fact for draft in drafts), "all") if explain else None
        steps = self._proofs.steps.values() if self._proofs else ()
        facts = [
            *(step.premise(atom) for step in steps for atom in written_atoms(step.rule)),
            *(fact for draft in drafts for _, fact in _labelled(draft.step)),
        ]
        self._mentions = fetch_mentions(model.store, self._numbers(facts, "mention"))
        self.events = {
            *(draft.number for draft in drafts),
            *self._numbers(facts, "event"),
            *(mention.event for mention in self._mentions.values()),
        }
        """Every event that `findings` will ask the place of."""
        self._names: dict[str, Mapping[int, str]] = {SUBJECT_TYPE: names}
        if explain and drafts:
            traces = list(set(self._numbers(facts, "trace")))
            self._names["activity"] = dict(model.store.run(_ACTIVITIES))
            self._names["trace"] = dict(model.store.run(_TRACES, (), [traces]))

    def findings(self, places: Places, subjects: Mapping[int, str | None]) -> Iterator[Finding]:
        runs = fetch_runs(self._model.store, (draft.number for draft in self._drafts))
        locate = cache(lambda fact: self._locate(fact, places))
        namer = self._namer(places)
        for draft in self._drafts:
            location = _location_of(draft, places)
            witness = dict(draft.wording.witness)
            if (run := runs.get(draft.number)) and draft.event.position:
                witness |= {"run": run, "position": draft.event.position}
            labelled = ((label, locate(fact)) for label, fact in _labelled(draft.step))
            derivation = None
            if self._proofs:
                derivation = derivation_of(draft.fact, self._proofs, namer, locate)
            subject = draft.fact.row[0]
            assert isinstance(subject, int)
            yield Finding(
                test=draft.kind.test,
                rule=draft.kind.rule,
                severity=draft.kind.severity,
                subject=subjects[subject],
                message=draft.wording.message,
                help=draft.wording.help,
                fingerprint=draft.digest[:8].hex(),
                location=location,
                witness=witness,
                related=tuple(
                    Related(label, at) for label, at in labelled if at and at != location
                ),
                derivation=derivation,
            )

    def _numbers(self, facts: Sequence[Fact], type_name: str) -> Iterator[int]:
        for relation, row in facts:
            for column, value in zip(
                self._model.program.relations[relation].columns, row, strict=True
            ):
                if column.type == type_name and isinstance(value, int) and value >= 0:
                    yield value

    def _locate(self, fact: Fact, places: Places) -> Location | None:
        """A manifest's fact is where it was written; any other is at its token or its event.

        Of several, an input fact is about the last, and a label is meant for the first.
        """
        if fact.relation in self._corpus.facts:
            return self._corpus.locate(*fact)
        for number in self._numbers([fact], "mention"):
            return _mention_location(self._mentions[number], places)
        if not (events := list(self._numbers([fact], "event"))):
            return None
        is_input = self._model.program.relations[fact.relation].is_input
        return places.locate(events[-1 if is_input else 0], ["phase_id"])

    def _namer(self, places: Places) -> Namer:
        def name_event(event: int) -> Value:
            if event not in self.events:
                return event
            place = places.locate(event)
            return f"line {place.line}" if place.line else f"#{place.pointer}"

        names = {kind: partial(_name_or_number, its) for kind, its in self._names.items()}
        return Namer(self._model.program, {**names, "event": name_event})


def _name_or_number(names: Mapping[int, str], number: int) -> Value:
    return names.get(number, number)


def _labelled(step: Step) -> Iterator[tuple[str, Fact]]:
    return ((atom.label, step.premise(atom)) for atom in written_atoms(step.rule) if atom.label)


def _location_of(draft: Draft, places: Places) -> Location:
    if draft.mention:
        return _mention_location(draft.mention, places)
    annotation = finding_annotation(draft.step.rule)
    assert annotation is not None
    field, _, variable = annotation.options.get("at", "phase_id").partition(" ")
    return places.locate(draft.number, [field], draft.step.bindings.get(variable))


def _mention_location(mention: Mention, places: Places) -> Location:
    return places.locate(mention.event, [mention.field, mention.place])
