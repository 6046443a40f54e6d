"""`project`: what a choreography asks of its participants."""

import os
from collections import defaultdict
from typing import Any, overload

from ..analysis.analysis import Analysis
from ..analysis.wording import listing
from ..datalog.engines import Engine
from ..datalog.model import Model
from ..errors import ManifestError, UsageError
from ..packs.pulse.lowering.corpus import Corpus
from ..packs.pulse.tokens.spelling import snake_case
from ..reading.inputs import Input
from ..reading.rule_files import Paths
from ..results.findings import Finding, reading_order
from ..results.projection import Conversation, Obligation, Projection
from .choosing import by_prefix, choose
from .pipeline import started
from .request import Request

UNKNOWN_PHASE = "PHASE_ID"
"""Stands for an `emit_phase` that the participant's manifest does not settle."""


@overload
def project(
    choreography: Input,
    participant: str,
    *,
    manifests: Input = (),
    tokens: Input = (),
    rules: Paths = (),
    engine: Engine = "duckdb",
) -> Projection: ...
@overload
def project(
    choreography: Input,
    participant: None = None,
    *,
    manifests: Input = (),
    tokens: Input = (),
    rules: Paths = (),
    engine: Engine = "duckdb",
) -> Conversation: ...
def project(
    choreography: Input,
    participant: str | None = None,
    *,
    manifests: Input = (),
    tokens: Input = (),
    rules: Paths = (),
    engine: Engine = "duckdb",
) -> Projection | Conversation:
    """One participant's obligations and connections or, without `participant`, everyone's.

    Args:
        choreography: a file, a dict, or `ID[@VERSION]` to look up in `manifests`.
        participant: a loop id, or the start of just one.
        manifests: the choreographies that it inlines, and the loops whose phases the connections
            should name. By default, the files beside it.

    Raises:
        InputError: if a file that was named cannot be read.
        UsageError: if `choreography` is not exactly one, or `participant` is not one of its own.
        ManifestError: if it fails T01, or its steps cannot be put in order.
    """
    with started(Request(tokens=tokens, rules=rules, engine=engine)) as run:
        number = choose(corpus := run.open_corpus(), choreography, manifests, "choreography")
        if not manifests:
            _read_beside(corpus, corpus.entries[number].path)
        corpus.finish()
        analysis = run.analyse(corpus)
        findings, model = _faults_of(number, analysis), analysis.model
        if (number,) not in model.rows("ordered"):
            raise ManifestError(findings) if findings else _unusable(corpus, model, number)
        findings += tuple(analysis.own_findings(number))
        whole = _Reader(model, number).conversation(corpus, findings)
    return whole if participant is None else projection_of(whole, participant)


def projection_of(whole: Conversation, participant: str) -> Projection:
    matches = by_prefix(participant, whole.projections)
    if len(matches) != 1:
        known = listing(list(whole.projections))
        raise UsageError(f"`{participant}` is not a participant of {whole.id}; they are {known}")
    return whole.projections[matches.pop()]


def _read_beside(corpus: Corpus, path: str) -> None:
    """These were not asked for, so one that cannot be read is no error."""
    if os.path.isfile(path):
        corpus.add(corpus.finder.find_beside(path))
        corpus.errors.clear()


def _unusable(corpus: Corpus, model: Model, number: int) -> Exception:
    inner, cause = next(row[1:] for row in model.rows("not_inlined") if row[0] == number)
    if cause == "oversized":
        return corpus.errors[-1]
    return UsageError(f"the inlined choreography `{inner}` is {cause}; check it first")


def _faults_of(number: int, analysis: Analysis) -> tuple[Finding, ...]:
    """Those about the choreography itself, whatever its participants do."""
    book = analysis.rulebook
    errors = {name for name, kind in book.kinds.items() if kind.severity == "error"}
    relations = errors - book.tagged("conformance") | book.tagged("form")
    facts = analysis.facts(sorted(relations), {number})
    return tuple(sorted(analysis.findings(facts), key=reading_order))


class _Reader:
    def __init__(self, model: Model, number: int) -> None:
        self._model, self._number = model, number
        self._places = {row[-1]: place for place, row in enumerate(self._rows("step_order"))}
        self._numbered = {step for (step,) in self._rows("numbered")}
        self._fields = {(step, field): text for step, field, text in self._rows("message_field")}
        self._after: dict[str, list[int | str]] = defaultdict(list)
        for step, _, earlier in self._rows("after"):
            self._after[step].append(self._spelt(earlier))

    def conversation(self, corpus: Corpus, findings: tuple[Finding, ...]) -> Conversation:
        entry = corpus.entries[self._number]
        obligations, connections = defaultdict(list), defaultdict(list)
        for loop, *rest in sorted(self._rows("obligation"), key=lambda row: self._places[row[1]]):
            obligations[loop].append(self._obligation(*rest))
        for row in sorted(self._rows("wanted_connection"), key=lambda row: self._places[row[0]]):
            connections[self._fields[row[0], "from"]].append(self._connection(*row))
        projections = {
            loop: Projection(loop, tuple(obligations[loop]), tuple(connections[loop]), findings)
            for loop in entry.document.reread()["participants"]
        }
        steps = tuple(map(self._spelt, self._places))
        return Conversation(
            entry.name, entry.version or "", entry.path, steps, projections, findings
        )

    def _obligation(self, step: str, action: Any, peer: str, token: str) -> Obligation:
        guard, cadence = (self._fields.get((step, field)) for field in ("guard", "cadence"))
        after = tuple(self._after[step])
        return Obligation(self._spelt(step), action, peer, token, guard, cadence, after)

    def _connection(self, step: str, emitter: str, taker: str) -> dict[str, str]:
        token, target = self._fields[step, "token"], self._fields[step, "to"]
        connection = {
            "id": f"{snake_case(token)}_step_{step}",
            "emit_phase": emitter or UNKNOWN_PHASE,
            "emit_condition": self._fields.get((step, "guard")),
            "envelope": "cloudevents.v1",
            "token": token,
            "to_loop": target,
            "to_phase": taker,
        }
        return {key: value for key, value in connection.items() if value}

    def _spelt(self, step: str) -> int | str:
        return int(step) if step in self._numbered else step

    def _rows(self, relation: str) -> list[tuple[Any, ...]]:
        return [row[1:] for row in self._model.rows(relation) if row[0] == self._number]
