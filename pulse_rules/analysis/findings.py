"""Builds findings. The message, the place and the run of each are all read off its proof."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ..datalog.model import Model
from ..datalog.proofs import Fact, Proofs, Step, written_atoms
from ..errors import InputError
from ..results.findings import Finding, Location, Related
from .derivations import derivation_of
from .rulebook import SUBJECT_TYPE, Rulebook, finding_annotation, trail_variable
from .views import View, ViewOf, number_of
from .wording import fingerprint, word


def build_findings(
    facts: Sequence[Fact], rulebook: Rulebook, model: Model, view_of: ViewOf, explain: bool
) -> list[Finding]:
    """Prove these facts of finding relations in one batch, and word each."""
    proofs = Proofs(model, facts, "all" if explain else "spine")
    view, tagged = view_of(proofs.premises()), rulebook.tagged("replay")
    runs = {f: rulebook.kinds[f.relation].test for f in facts if f.relation in tagged}
    more = view.evidence.witnesses(runs, proofs, model) if runs else {}
    builder = _Builder(rulebook, view, proofs, explain)
    return [builder.build(fact, more.get(fact, {})) for fact in facts]


def fingerprint_of(fact: Fact, rulebook: Rulebook, view: View) -> str:
    """It needs no proof, so a baseline can be matched against any number of findings."""
    columns = rulebook.program.relations[fact.relation].columns
    if fact.relation in rulebook.own_kinds:
        # Users need not declare a finding, so the names of its columns say what they hold.
        columns = tuple(each._replace(alias=each.alias or each.name) for each in columns)
    kind = rulebook.kind_of(fact.relation)
    indexes = kind.identity or range(len(columns))
    # A participant's finding goes on to name its choreography, whose steps the later columns are.
    typed = zip(fact.row, columns, strict=True)
    owner = [value for value, column in typed if column.type == SUBJECT_TYPE][-1]
    lasting = (view.lasting(owner, columns[i], fact.row[i]) for i in indexes)
    return fingerprint(kind.rule, *lasting)


def input_findings(errors: Iterable[InputError], limit: int | None) -> list[Finding]:
    """The first of each rule."""
    seen = Counter[str]()
    findings = []
    for error in errors:
        seen[error.rule] += 1
        if limit is None or seen[error.rule] <= limit:
            findings.append(_input_finding(error))
    return findings


def _input_finding(error: InputError) -> Finding:
    return Finding(
        test="input",
        rule=error.rule,
        severity="error",
        subject=None,
        message=error.message,
        help=error.help,
        fingerprint=fingerprint(error.rule, error.location.path, error.message),
        location=error.location,
        related=error.related,
    )


class _Builder:
    def __init__(self, rulebook: Rulebook, view: View, proofs: Proofs, explain: bool) -> None:
        self._rulebook = rulebook
        self._view = view
        self._proofs = proofs
        self._explain = explain

    def build(self, fact: Fact, more_witness: Mapping[str, object]) -> Finding:
        step, kind = self._proofs.steps[fact], self._rulebook.kind_of(fact.relation)
        values, steps = self._view.values(step), self._steps_of_run(fact)
        run = [value for each in steps for value in each.visited()]
        if name := trail_variable(step.rule):
            values[name], run = tuple(map(str, run)), []
        message, help, run_note, witness = word(step.rule, values)
        if run:
            witness["run"] = run
        witness |= more_witness

        anchor, label = self._proofs.anchor(fact)
        location = self._view.locate(anchor) or self._view.locate_subject(fact.row[0])
        related = dict.fromkeys(each for each in self._labelled(steps) if each.location != location)
        derivation = derivation_of(fact, self._proofs, self._view) if self._explain else None
        return Finding(
            test=kind.test,
            rule=kind.rule,
            severity=kind.severity,
            subject=self._view.subject(fact.row[0]).id,
            message=message,
            help=help,
            fingerprint=fingerprint_of(fact, self._rulebook, self._view),
            location=location,
            witness=witness,
            related=tuple(related),
            derivation=derivation,
            _label=label or "",
            _run_note=run_note,
            _document=number_of(fact.row[0]),
            _run_places=tuple(self._run_places(fact, steps)) if run else (),
        )

    def _steps_of_run(self, fact: Fact) -> list[Step]:
        """From the start or, with `run_from`, from the last visit to that before the very last."""
        steps = list(self._proofs.trail_steps(fact))[::-1]
        annotation = finding_annotation((own := steps[-1]).rule)
        if annotation is None or "run_from" not in annotation.options:
            return steps
        visits = [index for index, step in enumerate(steps) if step.visited()]
        first = own.bindings[annotation.options["run_from"]]
        matching = [index for index in visits if first in steps[index].visited()]
        earlier = [index for index in matching if index != visits[-1]]
        return steps[(earlier or matching or [0])[-1] :]

    def _run_places(self, fact: Fact, steps: Iterable[Step]) -> Iterator[Location | None]:
        """In a comparison, a run may be of a manifest other than the subject."""
        for step in steps:
            documents = (step.premise(step.rule.head).row[0], fact.row[0])
            for phase in step.visited():
                places = (self._view.locate_phase(each, phase) for each in documents)
                yield next(filter(None, places), None)

    def _labelled(self, steps: Iterable[Step]) -> Iterator[Related]:
        """The places of the labelled premises in a finding's own rule and along its run."""
        for step in steps:
            for atom in written_atoms(step.rule):
                if atom.label:
                    anchor, _ = self._proofs.anchor(step.premise(atom))
                    if location := self._view.locate(anchor):
                        yield Related(atom.label, location)
