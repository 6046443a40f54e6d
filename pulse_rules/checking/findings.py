"""Builds findings. The message, the place and the run of each are all read off its proof."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from ..datalog.model import Model
from ..datalog.proofs import Fact, Proofs, written_atoms
from ..datalog.syntax import variables_of
from ..errors import InputError
from ..lowering.corpus import Corpus
from ..results import Finding, Location, Related
from .rulebook import SUBJECT_TYPE, Rulebook, trail_variable
from .wording import Namer, fingerprint, word


def build_findings(
    facts: Sequence[Fact], rulebook: Rulebook, model: Model, corpus: Corpus, explain: bool = False
) -> list[Finding]:
    """Prove these facts of finding relations in one batch, and word each."""
    proofs = Proofs(model, facts, "all" if explain else "spine")
    builder = _Builder(rulebook, corpus, proofs, explain)
    return list(map(builder.build, facts))


def graph_faults(
    documents: Container[int], rulebook: Rulebook, model: Model, corpus: Corpus
) -> list[Finding]:
    """Why these manifests have no phase graph."""
    facts = [
        Fact(relation, row)
        for relation, kind in rulebook.kinds.items()
        if not kind.is_about_event
        and (kind.test in ("T01", "T13") or relation == "unreadable_manifest")
        for row in model.rows(relation)
        if row[0] in documents
    ]
    return build_findings(facts, rulebook, model, corpus)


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
    def __init__(self, rulebook: Rulebook, corpus: Corpus, proofs: Proofs, explain: bool) -> None:
        self._rulebook = rulebook
        self._corpus = corpus
        self._proofs = proofs
        self._explain = explain
        names = {SUBJECT_TYPE: lambda number: corpus.entries[number].name}
        self._named_values = Namer(rulebook.program, names)

    def build(self, fact: Fact) -> Finding:
        step, kind = self._proofs.steps[fact], self._rulebook.kinds[fact.relation]
        values = self._named_values(step)
        run = self._proofs.trail(fact)
        if name := trail_variable(step.rule):
            values[name], run = tuple(map(str, run)), []
        message, help, run_note, witness = word(step.rule, values)
        head = [variable.name for variable in variables_of(step.rule.head.terms)]
        if run:
            witness["run"] = run

        assert isinstance(fact.row[0], int)
        entry = self._corpus.entries[fact.row[0]]
        anchor, label = self._proofs.anchor(fact)
        location = self._locate(anchor) or entry.document.locate()
        related = dict.fromkeys(each for each in self._labelled(fact) if each.location != location)
        derivation = None
        if self._explain:
            from .derivations import derivation_of

            derivation = derivation_of(fact, self._proofs, self._named_values, self._locate)
        return Finding(
            test=kind.test,
            rule=kind.rule,
            severity=kind.severity,
            subject=entry.id,
            message=message,
            help=help,
            fingerprint=fingerprint(kind.rule, *(values[name] for name in head)),
            location=location,
            witness=witness,
            related=tuple(related),
            derivation=derivation,
            _label=label or "",
            _run_note=run_note,
        )

    def _locate(self, fact: Fact) -> Location | None:
        if not (fact.row and self._rulebook.program.relations[fact.relation].is_input):
            return None
        return self._corpus.locate(*fact)

    def _labelled(self, fact: Fact) -> Iterator[Related]:
        """The places of the labelled premises in a finding's own rule and along its run."""
        for step in reversed(list(self._proofs.trail_steps(fact))):
            for atom in written_atoms(step.rule):
                if atom.label:
                    anchor, _ = self._proofs.anchor(step.premise(atom))
                    if location := self._locate(anchor):
                        yield Related(atom.label, location)
